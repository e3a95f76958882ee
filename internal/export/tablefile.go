package export

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/redraft/redraft/internal/atomicfile"
	"github.com/redraft/redraft/tasks"
)

// A TableFile is the path of a file that receives a [Table], in the format of its extension.
type TableFile string

func (f TableFile) format() TableFormat {
	return TableFormat(strings.ToLower(strings.TrimPrefix(filepath.Ext(string(f)), ".")))
}

// target is the file that a symbolic link leads to, or else the path itself.
func (f TableFile) target() string {
	if target, err := filepath.EvalSymlinks(string(f)); err == nil {
		return target
	}
	return string(f)
}

// Preflight reports what would keep Write from writing, and leaves nothing behind. Without force it refuses a
// workbook that is a person's work and no earlier table.
func (f TableFile) Preflight(force bool) error {
	info, err := os.Stat(string(f))
	switch {
	case err == nil && !info.Mode().IsRegular():
		return fmt.Errorf("%s is a folder or a special file; name a file for the table, such as results.xlsx", f)
	case f.format() != TableCSV && f.format() != TableXLSX:
		return fmt.Errorf("cannot tell the format of the table %s; end its name in .xlsx or .csv", f)
	case err == nil:
		if why := f.personsWork(); why != "" && !force {
			return fmt.Errorf("%s %s, and the table would replace all of it; choose another name, or pass --force", f, why)
		}
		var file *os.File // The open fails if it is read-only or, on Windows, open in Excel.
		if file, err = os.OpenFile(string(f), os.O_WRONLY, 0); err == nil {
			file.Close()
		}
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = canWrite(filepath.Dir(f.target()))
	}
	return f.failure(err)
}

// personsWork says what shows the file to be a person's workbook, or returns "".
func (f TableFile) personsWork() string {
	archive, err := zip.OpenReader(string(f))
	if err != nil {
		return ""
	}
	defer archive.Close()
	if sheets, _ := fs.Glob(archive, "xl/worksheets/*.xml"); len(sheets) > 1 { // The pattern is valid.
		return "has several sheets"
	}
	var properties struct {
		Creator string `xml:"creator"`
	}
	if part, err := archive.Open("docProps/core.xml"); err == nil {
		defer part.Close()
		_ = xml.NewDecoder(io.LimitReader(part, 1<<20)).Decode(&properties) // Ours can be read.
	}
	if properties.Creator != creator {
		return "is no table of Redraft's"
	}
	return ""
}

// Fits reports a table that is too wide for its format, as far as a submission's first row shows.
func (f TableFile) Fits(s tasks.Submission) error {
	if f.format() != TableXLSX {
		return nil
	}
	templates, first := s.Steps, tasks.Row(nil)
	if len(templates) == 0 {
		templates = s.Tasks
	}
	if s.Rows != nil {
		for first = range s.Rows { // An error is the submission's to report.
			break
		}
	} else if len(s.Steps) == 0 {
		templates = templates[:min(len(templates), 1)] // Each task has a line of its own.
	}
	jobs := make([]tasks.Job, max(len(templates), 1))
	for i, template := range templates {
		jobs[i] = tasks.Job{Row: first, OutputSchema: template.OutputSchema}
	}
	layout := newLayout(tasks.Batch{TasksPerRow: len(jobs)})
	layout.add(jobs)
	return f.failure(layout.fitsExcel())
}

// Write replaces the file with a batch's [Table], whole or not at all.
func (f TableFile) Write(batch tasks.Batch, jobs iter.Seq2[tasks.Job, error]) error {
	target := f.target()
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return f.failure(err)
	}
	root, err := os.OpenRoot(filepath.Dir(target))
	if err != nil {
		return f.failure(err)
	}
	defer root.Close()
	return f.failure(atomicfile.Write(root, filepath.Base(target), atomicfile.Options{Sync: true}, func(w io.Writer) error {
		return Table(w, f.format(), batch, jobs)
	}))
}

func (f TableFile) failure(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped PathError has a message around it, which must stay.
		err = failure.Err
	}
	return fmt.Errorf("cannot write the table %s: %w", f, err)
}
