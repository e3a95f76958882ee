package submit

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

func TestStepsAreBoundedTogether(t *testing.T) {
	_, err := newInput(tasks.Submission{Steps: slices.Repeat([]tasks.Spec{{Task: strings.Repeat("x", 1<<20)}}, spec.MaxSteps)})
	if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestWhatARowFillsInIsBounded(t *testing.T) {
	row := tasks.Row{{Column: "a", Value: strings.Repeat("x", 1<<20)}}
	in, err := newInput(tasks.Submission{
		Steps: slices.Repeat([]tasks.Spec{{Task: "{{a}}"}}, 300),
		Rows:  values(row),
	})
	testenv.Must(t, err)
	for _, err = range in.units() {
		if err != nil {
			break
		}
	}
	if !errors.Is(err, spec.ErrRowExpands) {
		t.Errorf("got %v", err)
	}
}
