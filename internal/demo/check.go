package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// CheckFlag makes "redraft demo" run [Check]. The program is its own check, so that the demo needs
// nothing else installed.
const CheckFlag = "as-check"

const (
	patternFile = "pattern.re"
	matchFile   = "match.txt"
	refuseFile  = "refuse.txt"
)

// Check tries the drafted pattern in a check's folder on the cases beside it.
func Check(folder fs.FS) error {
	source, sourceErr := fs.ReadFile(folder, patternFile)
	match, matchErr := fs.ReadFile(folder, matchFile)
	refuse, refuseErr := fs.ReadFile(folder, refuseFile)
	pattern, err := regexp.Compile(strings.TrimSpace(string(source)))
	if err := errors.Join(sourceErr, matchErr, refuseErr, err); err != nil {
		return err
	}
	for code := range strings.FieldsSeq(string(match)) {
		if !pattern.MatchString(code) {
			return fmt.Errorf("%s must match, but does not", code)
		}
	}
	for code := range strings.FieldsSeq(string(refuse)) {
		if pattern.MatchString(code) {
			return fmt.Errorf("%s must not match, but does", code)
		}
	}
	return nil
}
