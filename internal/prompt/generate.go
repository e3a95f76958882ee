package prompt

import (
	"path"
	"strings"

	"github.com/redraft/redraft/internal/model"
)

// A Rework is why the worker is asked again.
type Rework struct {
	// Draft is the last whole one, if there was any. One of the next three says what was wrong.
	Draft       string
	CheckOutput *string
	Feedback    string
	ByPerson    bool
	// LeftOut says why Draft was approved and then could not be applied.
	LeftOut string
	// Improved is the reviewer's suggestion.
	Improved string
	// Repeat marks a Draft that the worker had already given before.
	Repeat bool
	// Flaw says what was wrong with the last reply, if it was not whole.
	Flaw string
}

// Generate asks for a draft. The rework is nil for a first attempt.
func Generate(brief Brief, rework *Rework) model.Request {
	var p page
	shared, cache := p.open(workerOpening(brief).withSchema(brief), brief.SharedPrefixes)
	if p.Len() > 0 {
		p.say("The task:\n%s", brief.Task)
	} else {
		p.say("%s", brief.Task)
	}
	p.show(brief)
	if rework != nil {
		p.explain(*rework)
	}
	schema := brief.outputSchema()
	edits := schema == nil && (len(brief.OutputFiles) > 0 || len(brief.Writable) > 0)
	if rework != nil && !edits {
		p.say("Do the task again and mend every point. Reply with the complete result, with no remarks on what changed.")
	} else if rework != nil {
		p.say("Mend every point.")
	}
	switch extension := strings.ToLower(path.Ext(brief.OutputFile)); {
	case schema != nil:
		p.askForJSON(brief)
	case edits:
		p.askForEdits(brief)
	case extension == ".md" || extension == ".markdown":
		p.say("You are writing the file %q. Reply with its whole content and nothing else.", brief.OutputFile)
	case brief.OutputFile != "":
		p.say("You are writing the file %q. Reply with its whole content in one fenced code block.", brief.OutputFile)
	}
	return model.Request{
		System:          brief.SystemPrompt,
		Prompt:          p.String(),
		Shared:          shared,
		Cache:           cache,
		Schema:          schema,
		UserSchema:      schema != nil,
		Temperature:     brief.Temperature,
		MaxTokens:       brief.MaxTokens,
		ReasoningEffort: brief.ReasoningEffort,
	}
}

func (p *page) explain(s Rework) {
	if s.Draft != "" || s.LeftOut != "" {
		p.say("Your previous draft:")
		p.quote("draft", s.Draft)
		switch {
		case s.LeftOut != "":
			p.say("It could not be applied to the project, which has changed since and does not hold it:")
			p.quote("reason", s.LeftOut)
			p.say("Start from the files as they stand now, and keep what others have changed in them.")
		case s.CheckOutput != nil:
			p.say("It failed the automatic check:")
			p.quote("check", *s.CheckOutput)
		case s.ByPerson:
			p.say("The person who asked for it rejected it, with the last requirement above.")
		default:
			p.say("The reviewer rejected it:")
			p.quote("feedback", s.Feedback)
		}
	}
	if s.Improved != "" {
		p.say("The reviewer suggested this, which nobody has checked:")
		p.quote("suggestion", s.Improved)
	}
	if s.Repeat {
		p.say("That draft was a repeat, identical to an earlier one that also fell short. Take a different approach.")
	}
	if s.Flaw != "" {
		p.say("Your last reply could not be used: %s.", s.Flaw)
	}
}

// Decide asks the reviewer's model a question directly.
func Decide(question, context string) model.Request {
	var p page
	p.say("Question:\n%s", question)
	if context != "" {
		p.say("Context:")
		p.quote("context", context)
	}
	return model.Request{
		System: "You advise on a decision. Give your decision first, then the reasons that matter, briefly. " +
			"Answer in the language of the question.",
		Prompt: p.String(),
	}
}

// Ping is the cheapest request that shows whether a model answers at all.
func Ping() model.Request { return model.Request{Prompt: "Reply with OK.", MaxTokens: 16} }
