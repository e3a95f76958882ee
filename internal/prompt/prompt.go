// Package prompt writes what the worker and the reviewer are asked, and reads the verdict.
//
// Every text goes into a prompt verbatim. What a model wrote is set between markers that it cannot
// forge. What jobs may share comes first, so that a provider can cache it.
package prompt

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/redraft/redraft/tasks"
)

// A Brief is a task with all that both models are shown for it.
type Brief struct {
	tasks.Spec
	Context []Document
	// Inputs are the outputs of earlier steps.
	Inputs []Document
	// Writable are those of the task's output files that exist, as they stand.
	Writable []Document
	// IsDiff tells the reviewer that the draft is a change to those files.
	IsDiff bool
	// Instructions are the feedback with which a person has sent the job back, oldest first.
	Instructions []string
	// SharedPrefixes come from the [Tally] of the job's batch. With none, nothing is cached.
	SharedPrefixes []string
}

// A Document is a context file, or the output of a step.
type Document struct {
	Name, Text string
	// Rejected marks the output of a step that was not approved.
	Rejected bool
}

// A page is a prompt in the making.
type page struct{ strings.Builder }

// say adds a paragraph.
func (p *page) say(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteString("\n\n")
	}
	fmt.Fprintf(p, format, args...)
}

// quote adds text between markers that end with its hash. No text can hold its own hash, so none can
// close its quotation.
func (p *page) quote(tag, text string) {
	hash := sha256.Sum256([]byte(text))
	fmt.Fprintf(p, "\n<%s-%x>\n%s\n</%[1]s-%[2]x>", tag, hash[:10], text)
}

// show adds the names of the attachments, the inputs and a person's instructions.
func (p *page) show(brief Brief) {
	for i, name := range brief.Attachments {
		p.say("Attachment %d of this message is the task's file %q.", i+1, name)
	}
	for _, input := range brief.Inputs {
		if input.Rejected {
			p.say("The output of the earlier step %q. It was rejected, so it may be wrong:", input.Name)
		} else {
			p.say("The output of the earlier step %q:", input.Name)
		}
		p.quote("input", input.Text)
	}
	for _, instruction := range brief.Instructions {
		p.say("The person who asked for the work also requires this, which goes before the task where they differ:")
		p.quote("requirement", instruction)
	}
}
