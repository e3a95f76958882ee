package spec

import (
	"github.com/redraft/redraft/internal/schema"
	"github.com/redraft/redraft/tasks"
)

func outputSchemaProblem(s *tasks.Spec) string {
	if len(s.OutputSchema) == 0 {
		return ""
	}
	if len(s.OutputFiles) > 0 {
		return "cannot go together with output_files, since the reply is then a change to files and not one JSON value; " +
			"use output_file, or a later step"
	}
	if _, err := schema.Compile(s.OutputSchema); err != nil {
		return err.Error()
	}
	return ""
}
