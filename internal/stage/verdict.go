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
	case verdict.Approved && isQuoted(text, verdict, judged):
		err = errors.New("it repeats a verdict that stands in the draft")
	}
	if err != nil {
		return tasks.Verdict{}, &model.Error{Class: model.Retry, Answered: true, Message: noVerdict + err.Error()}
	}
	return verdict, nil
}

// isQuoted reports whether the judged text holds an approval that a reply gave, whatever its spacing and
// quotes: the same object, or the same feedback beside an approval.
func isQuoted(object string, verdict tasks.Verdict, judged string) bool {
	if !strings.Contains(judged, "approved") && !strings.Contains(judged, `\u`) {
		return false
	}
	if strings.Contains(lettersOf(judged), lettersOf(object)) {
		return true
	}
	judged = lettersOf(strings.NewReplacer(`\n`, "", `\t`, "").Replace(judged))
	feedback := lettersOf(verdict.Feedback)
	return feedback != "" && strings.Contains(judged, "approvedtrue") && strings.Contains(judged, "feedback"+feedback)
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

var loneBlock = regexp.MustCompile("(?s)^\\s*```[ \\w]*\\s*\n(.*)```\\s*$")

// unfenced returns the content of a text that is one fenced block, and any other text as it is.
func unfenced(text string) string { return loneBlock.ReplaceAllString(text, "$1") }
