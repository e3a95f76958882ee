package submit

import (
	"context"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/forecast"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/reuse"
	"github.com/redraft/redraft/tasks"
)

// A sizer measures the prompts of a dry run, for its forecast.
type sizer struct {
	sink
	in *input
	// fileSizes has the length of each context file, by its key.
	fileSizes map[string]int
	units     int
	previous  []tasks.Spec
	// steps has the calls of each step of a unit.
	steps []forecast.Rough
}

// add counts a unit whose files have been put.
func (s *sizer) add(u unit) {
	for step, task := range u.Tasks {
		job := forecast.Job{Task: task, Inputs: len(s.in.Plan.Graph().Inputs(step)), InTrial: s.units < s.in.submission.First}
		job.ContextBytes = s.in.workspace.shownBytes(task)
		for _, path := range task.ContextFiles {
			job.ContextBytes += s.fileSizes[loop.ContextKey(path)]
		}
		for _, name := range task.Attachments {
			job.AttachedTokens += s.in.attached[name].tokens
		}
		if s.units > 0 {
			before := s.previous[step]
			job.SharesPrefix = before.SystemPrompt == task.SystemPrompt && before.ReviewCriteria == task.ReviewCriteria &&
				slices.Equal(before.ContextFiles, task.ContextFiles)
		}
		s.steps[step].Add(job)
	}
	s.units, s.previous = s.units+1, slices.Clone(u.Tasks)
}

// without sums up the calls that are left after each step's saving.
func (s *sizer) without(savings []reuse.Saving) *forecast.Rough {
	left := func(saved int) float64 { return float64(s.units-saved) / float64(s.units) }
	var sum forecast.Rough
	for step, saving := range savings {
		sum.AddShare(s.steps[step], left(saving.Drafts), left(saving.Results))
	}
	return &sum
}

// Put notes the size of a context file on its way to the sink.
func (s *sizer) Put(ctx context.Context, key string, text []byte) error {
	if strings.HasPrefix(key, loop.ContextKey("")) {
		s.fileSizes[key] = len(text)
	}
	return s.sink.Put(ctx, key, text)
}
