package prompt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

var guide = strings.Repeat("A rule. ", 500)

func TestOnlyWhatAnotherJobReadsIsCached(t *testing.T) {
	withGuide := func(criteria string) tasks.Spec {
		return tasks.Spec{ContextFiles: []string{"guide"}, ReviewCriteria: criteria}
	}
	for name, c := range map[string]struct {
		batch []tasks.Spec
		// last ends what the first job caches, or is empty if it caches nothing.
		last string
	}{
		"a lone job":           {[]tasks.Spec{withGuide("Kind.")}, ""},
		"short criteria":       {[]tasks.Spec{{ReviewCriteria: "Kind."}, {ReviewCriteria: "Kind."}}, ""},
		"all shared":           {[]tasks.Spec{withGuide("Kind."), withGuide("Kind.")}, "Kind."},
		"criteria by job":      {[]tasks.Spec{withGuide("Kind."), withGuide("Brief.")}, guide},
		"a few alike":          {[]tasks.Spec{withGuide("Kind."), withGuide("Kind."), withGuide("Brief.")}, guide},
		"the others have more": {[]tasks.Spec{withGuide("Kind."), withGuide(guide + guide), withGuide(guide + guide)}, ""},
		"files by job":         {[]tasks.Spec{withGuide(""), {ContextFiles: []string{"other"}}}, ""},
		"other models":         {[]tasks.Spec{withGuide(""), {ContextFiles: []string{"guide"}, Model: "m", Reviewer: "r"}}, ""},
	} {
		var tally Tally
		for _, task := range c.batch {
			task.Review = new(true)
			tally.Add(task, map[string]int{"guide": len(guide), "other": len(guide)})
		}
		brief := Brief{Spec: c.batch[0], SharedPrefixes: tally.Shared()}
		for _, path := range brief.ContextFiles {
			brief.Context = append(brief.Context, Document{Name: path, Text: guide})
		}
		other := brief
		brief.Task, other.Task, other.Instructions = "Oak", "Elm", []string{"Shorter"}
		for _, pair := range [][2]model.Request{
			{Generate(brief, nil), Generate(other, &Rework{Draft: "draft"})},
			{Review(brief, "one", false), Review(other, "two", true)},
		} {
			shared, own := pair[0].Split()
			again, _ := pair[1].Split()
			if pair[0].Cache != (c.last != "") || shared != again || !strings.Contains(shared, c.last) ||
				!strings.Contains(own, "Oak") || c.last == guide && !strings.Contains(own, "Kind.") {
				t.Errorf("%s: Cache is %t for %d and %d bytes, before %.80q", name, pair[0].Cache, len(shared), len(again), own)
			}
		}
	}
}

func TestATallyIsBounded(t *testing.T) {
	var tally Tally
	for i := range 2 * maxCounted {
		task := tasks.Spec{ContextFiles: []string{"guide"}, ReviewCriteria: fmt.Sprint(i), Review: new(false)}
		tally.Add(task, map[string]int{"guide": len(guide)})
	}
	if len(tally.prefixes) > maxCounted || len(tally.Shared()) != 1 {
		t.Errorf("it holds %d prefixes, and shares %v", len(tally.prefixes), tally.Shared())
	}
}
