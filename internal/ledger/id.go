package ledger

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// A JobID names job N of a batch, from 1. Where N is 0 it names the batch itself.
type JobID struct {
	Batch string
	N     int
}

// ParseID splits BATCH or BATCH.N. It does not say whether either exists.
func ParseID(text string) (JobID, bool) {
	batch, number, isJob := strings.Cut(text, ".")
	if !isJob {
		return JobID{Batch: batch}, true
	}
	n, err := strconv.Atoi(number)
	return JobID{batch, n}, err == nil && n > 0
}

func (id JobID) String() string {
	if id.N == 0 {
		return id.Batch
	}
	return id.Batch + "." + strconv.Itoa(id.N)
}

// A Lane is the queue of one stage and provider, written STAGE:PROVIDER.
type Lane string

// defaultProvider stands for whichever provider the serving process is set up to use.
const defaultProvider = "default"

// LaneOf returns a stage's lane for a provider, or its default lane for none.
func LaneOf(stage tasks.Stage, provider string) Lane {
	return Lane(string(stage) + ":" + cmp.Or(provider, defaultProvider))
}

// Stage returns the lane's stage.
func (l Lane) Stage() tasks.Stage {
	stage, _, _ := strings.Cut(string(l), ":")
	return tasks.Stage(stage)
}

// Provider returns the lane's provider, or nothing for a default lane.
func (l Lane) Provider() string {
	if _, provider, _ := strings.Cut(string(l), ":"); provider != defaultProvider {
		return provider
	}
	return ""
}

// A Route is a lane and a model as the task names it, written LANE/MODEL.
type Route string

// RouteOf returns where an active job is queued.
func RouteOf(job *loop.Job) Route {
	model := job.Model()
	return Route(string(LaneOf(job.Stage, model.Provider)) + "/" + model.Name)
}

// NamesModel reports whether the route's jobs ask for a model, and not for the process's own.
func (r Route) NamesModel() bool { return string(r) != string(r.Lane())+"/" }

// Lane returns the route's lane.
func (r Route) Lane() Lane {
	lane, _, _ := strings.Cut(string(r), "/")
	return Lane(lane)
}
