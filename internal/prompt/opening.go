package prompt

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// An opening is the part of a prompt that other jobs may have too: the system prompt, and then sections, the
// likeliest to be shared first. A prefix is the system prompt with any number of the leading sections.
type opening struct {
	// readers names the models and their settings, since each has a cache of its own.
	readers  []string
	system   string
	sections []section
}

// A section is a line and the text that follows it, which is quoted if it has a tag.
type section struct {
	intro, tag, text string
	// path is set for a context file. Within a batch, it stands for the text.
	path string
}

func workerOpening(brief Brief) opening {
	o := opening{readers: []string{"draft", brief.Model, brief.ReasoningEffort}, system: brief.SystemPrompt, sections: fileSections(brief)}
	o.add("The result of the task below must meet these criteria:", "", brief.ReviewCriteria)
	return o
}

func reviewOpening(brief Brief) opening {
	o := opening{readers: []string{"review", brief.Reviewer, brief.Screener, brief.ReviewEffort}, system: reviewSystem, sections: fileSections(brief)}
	o.add("The draft's writer was told:", "instructions", brief.SystemPrompt)
	o.add("The criteria:", "criteria", brief.ReviewCriteria)
	return o
}

func fileSections(brief Brief) (sections []section) {
	for _, file := range brief.Context {
		sections = append(sections, section{fmt.Sprintf("For context, the file %q:", file.Name), "file", file.Text, file.Name})
	}
	return sections
}

func (o *opening) add(intro, tag, text string) {
	if text != "" {
		o.sections = append(o.sections, section{intro: intro, tag: tag, text: text})
	}
}

// keys names each prefix, from the system prompt alone to the whole opening. It reads no file's text.
func (o opening) keys() []string {
	hash := sha256.New()
	key := func() string { return hex.EncodeToString(hash.Sum(nil)[:6]) }
	fmt.Fprintf(hash, "%q %d %s", o.readers, len(o.system), o.system)
	keys := []string{key()}
	for _, s := range o.sections {
		if fmt.Fprintln(hash, s.intro); s.path == "" {
			fmt.Fprintln(hash, len(s.text), s.text)
		}
		keys = append(keys, key())
	}
	return keys
}

// open writes an opening. If any of its prefixes is among the shared ones, it returns where the longest ends.
func (p *page) open(o opening, shared []string) (end int, found bool) {
	ends := []int{p.Len()}
	for _, s := range o.sections {
		if p.say("%s", s.intro); s.tag == "" {
			p.WriteString("\n" + s.text)
		} else {
			p.quote(s.tag, s.text)
		}
		ends = append(ends, p.Len())
	}
	if len(shared) == 0 {
		return 0, false
	}
	for i, key := range slices.Backward(o.keys()) {
		if slices.Contains(shared, key) {
			return ends[i], true
		}
	}
	return 0, false
}
