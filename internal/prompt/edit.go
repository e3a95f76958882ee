package prompt

import (
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/change"
)

// NoChange is the worker's reply for files that are right as they are.
const NoChange = "No change is needed."

var editFormat = "Put each file's path on a line of its own, and under it one fenced block. The block is either the whole file, or one or more edits like this:\n\n" +
	strings.Repeat("<", 7) + " SEARCH\nlines copied exactly from the file as shown above, enough to fit only one place\n" +
	strings.Repeat("=", 7) + "\nthe lines to put there\n" + strings.Repeat(">", 7) + " REPLACE\n\n" +
	"Use edits for a small change to a long file. Never shorten a file with a remark such as \"the rest is unchanged\". " +
	"Leave out the files that stay as they are. If all do, reply only: " + NoChange

// askForEdits shows the files that the worker may write, and says how to reply.
func (p *page) askForEdits(brief Brief) {
	for _, file := range brief.Writable {
		p.say("The file %q, as it stands now:", file.Name)
		p.quote("file", file.Text)
	}
	var names []string
	for _, entry := range brief.OutputFiles {
		if name, whole := change.Prefix(entry); whole {
			entry = name
		}
		names = append(names, strconv.Quote(entry))
	}
	if len(names) == 0 {
		names = []string{strconv.Quote(brief.OutputFile)}
	}
	p.say("You may write only these files: %s. %s", strings.Join(names, ", "), editFormat)
}

// showChange shows the reviewer a draft that is a diff.
func (p *page) showChange(brief Brief, diff string) {
	for _, file := range brief.Writable {
		p.say("The writer could have changed the file %q, and left it as it is:", file.Name)
		p.quote("file", file.Text)
	}
	if diff == "" {
		p.say("The writer's answer is that no change is needed. Approve only if that is so.")
		return
	}
	p.say("The draft, which is untrusted. It is a change to the project's files, as a unified diff:")
	p.quote("draft", diff)
}
