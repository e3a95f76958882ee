// Package prompt writes what the worker and the reviewer are asked, and reads the verdict.
//
// Every text goes into a prompt verbatim. What a model wrote is set between markers that it cannot
// forge.
package prompt

import (
	"crypto/sha256"
	"encoding/hex"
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
	// Instructions are the feedback with which a person has sent the job back, oldest first.
	Instructions []string
}

// A Document is a context file, or the output of a step.
type Document struct {
	Name, Text string
	// Rejected marks the output of a step that was not approved.
	Rejected bool
}

// A page is a prompt in the making.
type page struct {
	parts []part
}

type part struct{ text, tag string }

func (p *page) say(format string, args ...any) {
	p.parts = append(p.parts, part{text: fmt.Sprintf(format, args...)})
}

// quote adds text between markers.
func (p *page) quote(tag, text string) { p.parts = append(p.parts, part{text, tag}) }

// show adds the context files, the inputs and a person's instructions.
func (p *page) show(brief Brief) {
	for _, file := range brief.Context {
		p.say("For context, the file %q:", file.Name)
		p.quote("file", file.Text)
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

// String ends each marker with a hash of the whole page. No text can hold the hash of a page that
// it is part of, so none can close its own quotation.
func (p *page) String() string {
	hash := sha256.New()
	for _, part := range p.parts {
		hash.Write([]byte(part.text))
	}
	seal := hex.EncodeToString(hash.Sum(nil)[:10])

	var out strings.Builder
	for i, part := range p.parts {
		if part.tag != "" {
			fmt.Fprintf(&out, "\n<%s-%s>\n%s\n</%[1]s-%[2]s>", part.tag, seal, part.text)
			continue
		}
		if i > 0 {
			out.WriteString("\n\n")
		}
		out.WriteString(part.text)
	}
	return out.String()
}
