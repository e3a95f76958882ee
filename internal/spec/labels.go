package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft/redraft/tasks"
)

const (
	maxLabels     = 32
	maxLabelKey   = 64 // In characters, as is the value.
	maxLabelValue = 256
)

// AddLabel reads KEY=VALUE into labels. The value may be empty, or hold another "=".
func AddLabel(labels tasks.Labels, pair string) error {
	key, value, ok := strings.Cut(pair, "=")
	if !ok {
		return fmt.Errorf("%s is not a label; write KEY=VALUE, as in team=shop", Quote(pair))
	}
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	if earlier, seen := labels[key]; seen && earlier != value {
		return fmt.Errorf("the label %s is given twice; a key has one value", Quote(key))
	}
	labels[key] = value
	return CheckLabels(labels)
}

// ParseLabels reads each pair as [AddLabel] does.
func ParseLabels(pairs []string) (tasks.Labels, error) {
	labels := tasks.Labels{}
	for _, pair := range pairs {
		if err := AddLabel(labels, pair); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

// CheckLabels returns an error if labels are past a limit.
func CheckLabels(labels tasks.Labels) error {
	if problem := labelsProblem(labels); problem != "" {
		return errors.New(problem)
	}
	return nil
}

// MergeLabels returns the labels of both, with the later value for a key that they share.
func MergeLabels(earlier, later tasks.Labels) tasks.Labels {
	merged := tasks.Labels{}
	maps.Copy(merged, earlier)
	maps.Copy(merged, later)
	return merged
}

// HasLabels reports whether labels include all that are wanted.
func HasLabels(labels, wanted tasks.Labels) bool {
	for key, want := range wanted {
		if value, ok := labels[key]; !ok || value != want {
			return false
		}
	}
	return true
}

func labelsProblem(labels tasks.Labels) string {
	if len(labels) > maxLabels {
		return fmt.Sprintf("there are %d labels, and a batch may have %d", len(labels), maxLabels)
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if problem := labelProblem(key, labels[key]); problem != "" {
			return "the label " + Quote(key) + " " + problem
		}
	}
	return ""
}

// labelProblem also refuses what KEY=VALUE could not spell, since no filter would find it.
func labelProblem(key, value string) string {
	switch {
	case key == "":
		return "has no key; give it one, as in team=shop"
	case utf8.RuneCountInString(key) > maxLabelKey:
		return fmt.Sprintf("has too long a key; the limit is %d characters", maxLabelKey)
	case utf8.RuneCountInString(value) > maxLabelValue:
		return fmt.Sprintf("has too long a value; the limit is %d characters", maxLabelValue)
	case strings.Contains(key, "="):
		return `has "=" in its key; choose another key`
	case !utf8.ValidString(key) || !utf8.ValidString(value):
		return "is not valid UTF-8"
	case strings.ContainsFunc(key+value, unicode.IsControl):
		return "holds a control character; write it as one line of text"
	case key != strings.TrimSpace(key) || value != strings.TrimSpace(value):
		return "has a space around its key or value; remove it"
	}
	return ""
}
