package taskfile

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"
)

const headBytes = 64 << 10

type format int

const (
	formatJSON format = iota
	formatJSONL
	formatYAML
	formatTable
	formatText
)

var (
	startsAsJSON     = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*(\{|\]\s*$|"[^"\n]*"\s*[,\]]))`)
	startsAsDocument = regexp.MustCompile(`^\s*(\[|\{[ \t]*[\r\n])`)
	// YAML starts, after any comments, with a key. So does "todo: shop", which is why a .txt file
	// must also set a task.
	startsAsYAML = regexp.MustCompile(`^(\s*(#|---|%YAML).*\n)*\s*(-\s+)?(&\S+\s+)?\{?\s*["']?[a-z_]+["']?:(\s|$)`)
	setsTask     = regexp.MustCompile(`(?m)^[\s{-]*["']?(task|tasks|steps)["']?:(\s|$)`)
)

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// refuseBinary names the way out for the files that are most often mistaken for text.
func refuseBinary(head []byte) error {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		return errors.New("is compressed; unpack it first")
	case starts("%PDF-"), starts(`{\rtf`):
		return errors.New("is a formatted document; save it as plain text or CSV")
	}
	return nil
}

// refuseFence catches text that was copied from a chat, whose fences would become tasks or rows.
func refuseFence(head string) error {
	if before, _, found := strings.Cut(head, "```"); found && isBlank(before) {
		return errorAt(1+strings.Count(before, "\n"), "starts a Markdown code block; remove the ``` lines around the content")
	}
	return nil
}

// head returns the start of the text, which is enough to tell its format.
func (s *source) head() string {
	head, _ := io.ReadAll(io.LimitReader(s.text(), headBytes)) // A failure shows again in the full reading.
	return string(head)
}

// namedFormat is the format that the extension states, if it states one. A sheet is always a table.
func (s *source) namedFormat() (format, bool) {
	if s.sheet != nil {
		return formatTable, true
	}
	switch extension(s.name) {
	case ".json":
		return formatJSON, true
	case ".jsonl", ".ndjson":
		if startsAsDocument.MatchString(s.head()) {
			return formatJSON, true
		}
		return formatJSONL, true
	case ".yaml", ".yml":
		return formatYAML, true
	case ".csv", ".tsv", ".tab":
		return formatTable, true
	}
	return 0, false
}

// taskFormat looks into .txt files too: that is what Excel calls its tab-separated files, and
// what Notepad adds to any name.
func (s *source) taskFormat() (format, error) {
	if named, ok := s.namedFormat(); ok {
		return named, nil
	}
	head, ext := s.head(), extension(s.name)
	switch {
	case startsAsJSON.MatchString(head):
		return formatJSON, nil
	case startsAsYAML.MatchString(head) && (ext != ".txt" || setsTask.MatchString(head)):
		return formatYAML, nil
	case looksLikeTaskTable(s):
		s.notef("read as a table with a header")
		return formatTable, nil
	case ext == ".txt":
		return formatText, nil
	case ext == "":
		s.notef("read as plain text, a task a line")
		return formatText, nil
	}
	// To run each line of prompt.md as a task of its own would be a costly guess.
	return 0, errors.New("is in no known format; use .json, .jsonl, .yaml, .csv, .tsv or .xlsx, or .txt for a task a line")
}

func (s *source) rowFormat() (format, error) {
	named, ok := s.namedFormat()
	switch {
	case ok && named == formatYAML:
		return 0, errors.New("rows cannot be YAML; use CSV, TSV, JSON, JSONL or .xlsx")
	case ok:
		return named, nil
	case startsAsJSON.MatchString(s.head()):
		return formatJSON, nil
	}
	return formatTable, nil
}

func (s *source) isEmpty() bool { return s.sheet == nil && s.size < headBytes && isBlank(s.head()) }
