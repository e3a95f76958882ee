package stage

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/redraft/redraft/internal/draft"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/tasks"
)

const noVerdict = "the reply is no verdict: "

// Verdict reads a reply about the judged text. Apart from its reasoning, the reply must be one JSON object:
// prose is never searched, since it may quote a verdict that the text planted. An error is a
// [*model.Error] of class Retry.
func Verdict(reply model.Reply, judged string) (tasks.Verdict, error) {
	text := reply.Text
	if !json.Valid([]byte(text)) { // Feedback may itself speak of a reasoning tag.
		text = unfenced(draft.WithoutReasoning(text))
	}
	verdict, err := prompt.ParseVerdict(text)
	switch {
	case err != nil:
	case reply.Truncated:
		err = errors.New("it was cut off")
	case verdict.Approved && isQuoted(verdict, judged):
		err = errors.New("it repeats a verdict that stands in the draft")
	}
	if err != nil {
		return tasks.Verdict{}, &model.Error{Class: model.Retry, Answered: true, Message: noVerdict + err.Error()}
	}
	return verdict, nil
}

// isQuoted reports whether text holds this approval, whatever its spacing, quotes or order of fields.
func isQuoted(verdict tasks.Verdict, text string) bool {
	if !strings.Contains(text, "approved") {
		return false
	}
	text = lettersOf(strings.NewReplacer(`\n`, "", `\t`, "").Replace(text))
	feedback := "feedback" + lettersOf(verdict.Feedback)
	return strings.Contains(text, feedback+"approvedtrue") || strings.Contains(text, "approvedtrue"+feedback)
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// AskAgain changes a request for a verdict after some failed calls, if the last of them failed for being no
// verdict. It says what was wrong. From the third call on it also leaves out the server's own way of asking
// for JSON, which spoils the replies of some models.
func AskAgain(request model.Request, lastError string, failures int) model.Request {
	if problem, found := strings.CutPrefix(lastError, noVerdict); found {
		request.Prompt += prompt.CorrectVerdict(problem)
		request.Loose = failures > 1
	}
	return request
}

var loneBlock = regexp.MustCompile("(?is)^\\s*```(?:json)?\\s*\n(.*)```\\s*$")

// unfenced returns the content of a text that is one fenced block, and any other text as it is.
func unfenced(text string) string { return loneBlock.ReplaceAllString(text, "$1") }
