package change

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/draft"
)

var noChange = regexp.MustCompile(`(?im)^[*_"]*(?:\pL[^\n#=;{}]*)?(?:` +
	`\bno (?:\w+ )?(?:changes?|edits?|modifications?|updates?) (?:(?:to|in) \S+ )?(?:is |are |was |were )?(?:needed|necessary|required)` +
	`|\b(?:needs?|requires?) no (?:changes?|edits?)|(?:\bnot|n't) (?:need|require) (?:any |to be )?(?:change|modifi)` +
	`|\bnothing (?:needs )?to (?:be )?change)|\A\W*no changes?\W*\z`)

// Read returns the whole new content of each file that a reply touches, or else a flaw, which reads on
// from "Your last reply could not be used: ". It touches none if it says that no change is needed.
//
// current holds the files of the list that exist. With single, the list is one name, and a reply with no
// edits is that file as [draft.Extract] finds it.
func Read(reply string, list List, current map[string]string, single bool) (written map[string]string, flaw string) {
	written, err := read(reply, newScope(list, current), single)
	if err != nil {
		return nil, err.Error()
	}
	return written, ""
}

func read(reply string, files scope, single bool) (map[string]string, error) {
	answer := draft.WithoutReasoning(reply)
	if strings.Count(answer, "\n") > maxLines {
		return nil, fmt.Errorf("it was longer than %d lines", maxLines)
	}
	found, err := parse(answer, files)
	var written map[string]string
	switch {
	case err == nil && found.blocks == 0 && !found.hasEdits && saysNoChange(answer):
		written = map[string]string{}
	case single && files.only != "" && !found.hasEdits:
		written, err = readSingle(reply, found.parts, files)
	case err == nil:
		written, err = applyParts(found.parts, files.current)
	}
	if err != nil {
		return nil, err
	}
	return written, checkWritten(written, files)
}

// saysNoChange wants a short answer, since a long one may be a file that has those words in it.
func saysNoChange(answer string) bool {
	const maxAnswer = 2000
	return len(answer) <= maxAnswer && noChange.MatchString(answer)
}

// readSingle takes the parts that the parser accepted, to tell whether the reply gave its text as the file.
func readSingle(reply string, accepted []part, files scope) (map[string]string, error) {
	name, err := files.resolve(files.only)
	if err != nil {
		return nil, err
	}
	old, exists := files.current[name]
	content := draft.Extract(reply, name)
	if isBlank(draft.WithoutReasoning(reply)) {
		return nil, fmt.Errorf("it was empty, so it did not hold %s", name)
	}
	if flaw := draft.Partial(reply, name, []string{old}); flaw != "" {
		return nil, errors.New(flaw)
	}
	if !exists {
		return map[string]string{name: content}, nil
	}
	isContent := func(p part) bool { return p.whole != nil && strings.TrimSpace(*p.whole) == strings.TrimSpace(content) }
	if err := checkUnnamed(name, content, old); err != nil && !slices.ContainsFunc(accepted, isContent) {
		return nil, err
	}
	return applyParts([]part{{path: name, whole: &content}}, files.current)
}

// applyParts applies each part to its file as the earlier parts left it.
func applyParts(parts []part, current map[string]string) (map[string]string, error) {
	if len(parts) == 0 {
		return nil, errors.New("it held no file. Put each file's path on the line above its fenced block, or say that no change is needed")
	}
	buffers, budget := map[string]*buffer{}, maxComparisons
	for _, p := range parts {
		if buffers[p.path] == nil {
			buffers[p.path] = newBuffer(p.path, current[p.path], &budget)
		}
		var err error
		if p.whole != nil {
			err = buffers[p.path].rewrite(*p.whole)
		} else {
			err = buffers[p.path].apply(p.edit)
		}
		if err != nil {
			return nil, err
		}
	}
	written := make(map[string]string, len(buffers))
	for name, b := range buffers {
		written[name] = b.content()
	}
	return written, nil
}

// checkWritten looks for the flaws that show only when all the files are known.
func checkWritten(written map[string]string, files scope) error {
	all := map[string]string{}
	maps.Copy(all, files.current)
	maps.Copy(all, written)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if !IsText(written[name]) {
			return fmt.Errorf("its content for %s is not text", name)
		}
		if isBlank(written[name]) && !isBlank(files.current[name]) {
			return errDeletion(name)
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if _, isFile := all[folder]; isFile {
				return fmt.Errorf("it wrote %s, but %s is a file and not a folder", name, folder)
			}
		}
	}
	for _, name := range files.names {
		if _, exists := all[name]; !exists && !strings.HasSuffix(name, "/") {
			return fmt.Errorf("it did not write %s, which does not exist yet. Send it whole, with the other files again", name)
		}
	}
	return checkCase(written, files.current)
}

// checkCase refuses a new file that would be the same as another on a disk that ignores case.
func checkCase(written, current map[string]string) error {
	taken := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(current)) {
		taken[strings.ToLower(name)] = name
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if _, exists := current[name]; exists {
			continue
		}
		if other, found := taken[strings.ToLower(name)]; found {
			return fmt.Errorf("it wrote %s, which differs only in case from %s", name, other)
		}
		taken[strings.ToLower(name)] = name
	}
	return nil
}

func errDeletion(name string) error {
	return fmt.Errorf("it deleted, emptied or renamed %s, which a reply cannot do", name)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
