package loop

import (
	"strings"

	"github.com/redraft/redraft/tasks"
)

// A Meter is a model in a stage, written STAGE/MODEL. The calls of one meter cost about the same.
type Meter string

// MeterOf takes the model's name as a job's history shows it.
func MeterOf(stage tasks.Stage, model string) Meter { return Meter(string(stage) + "/" + model) }

// Split returns what [MeterOf] was given.
func (m Meter) Split() (tasks.Stage, string) {
	stage, model, _ := strings.Cut(string(m), "/")
	return tasks.Stage(stage), model
}
