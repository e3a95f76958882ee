// Package export writes a batch's results as JSON Lines, as CSV, as a table for people, or as files in a folder.
package export

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"github.com/redraft/redraft/tasks"
)

// JSON writes a value as one line, with < and & as they are. The command line, the HTTP API and MCP
// all write theirs this way.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// JSONL writes one job a line. If jobs fails, the output still ends with a whole line.
func JSONL(w io.Writer, jobs iter.Seq2[tasks.Job, error]) error {
	buffered := bufio.NewWriter(w)
	for job, err := range jobs {
		if err != nil {
			return errors.Join(err, buffered.Flush())
		}
		if err := JSON(buffered, job); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
