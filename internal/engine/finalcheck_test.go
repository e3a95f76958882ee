package engine

import (
	"context"
	"errors"
	"testing"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/tasks"
)

// A fixedCheck is a sandbox in which every check has this result.
type fixedCheck tasks.CheckResult

func (fixedCheck) Probe(context.Context) error { return nil }

func (c fixedCheck) Run(context.Context, check.Request) (tasks.CheckResult, error) {
	return tasks.CheckResult(c), nil
}

func TestOnlyAMissingToolMakesTheFinalCheckRefuseABatch(t *testing.T) {
	for result, refused := range map[*fixedCheck]bool{
		{ExitCode: 127, Output: "sh: 1: pytest: not found\n"}:                     true,
		{ExitCode: 1, Output: "ModuleNotFoundError: No module named 'drafted'\n"}: false,
		{ExitCode: 1, Output: "1 failed\n"}:                                       false,
		{ExitCode: -1, TimedOut: true}:                                            false,
	} {
		err := tryFinalCheck(t.Context(), result, "pytest -q", &check.Project{})
		if (err != nil) != refused || errors.Is(err, fault.ErrInvalid) != refused {
			t.Errorf("%+v gave %v", *result, err)
		}
	}
}
