package display

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// Job shows a job with each attempt: its draft, its check and its verdicts.
func Job(s *Screen, job tasks.Job) {
	s.Printf("%s\n", s.Paint(Bold, Line(job.Name, s.width)))
	s.field("Job", job.ID)
	state := s.Paint(styleOf(job.State), present.StateAndStage(job.State, job.Stage))
	s.field("State", fmt.Sprintf("%s, %s, %s", state, Count(job.Attempts, "attempt"), cost(job.Usage)))
	if job.Unreviewed {
		s.sentences("Review", present.LeftOut)
		s.field("", "Have it reviewed with: "+present.HaveReviewed(job.ID))
	}
	if job.ReusedFrom != "" {
		s.field("Reused", "the draft of job "+job.ReusedFrom)
	}
	if job.Error != "" {
		s.field("Error", lines(string(job.Error))...)
	}
	s.field("Task", lines(job.Task)...)
	if job.ReviewCriteria != "" {
		s.field("Criteria", lines(job.ReviewCriteria)...)
	}
	for _, attempt := range job.History {
		if len(job.OutputSchema) > 0 {
			attempt.Draft = indented(attempt.Draft)
		}
		showAttempt(s, attempt)
	}
	if job.Files != nil && (job.Diff == "" || job.Diff != job.FinalOutput) {
		s.Printf("\n%s\n", s.Paint(Bold, Line(present.Output(job), s.width)))
		s.quote(job.Diff)
	}
	if job.State == tasks.Held || job.State == tasks.Rejected && len(job.History) > 0 {
		showChoices(s, job)
	}
}

// showChoices gives the commands for what a person may do with a held or rejected job.
func showChoices(s *Screen, job tasks.Job) {
	last := job.History[len(job.History)-1]
	seen := fmt.Sprintf("%s --digest %.12s", job.ID, last.Digest)
	switch {
	case job.State == tasks.Rejected:
		s.Printf("\nEdit and approve:    redraft approve %s --edit\nor send it back:     redraft retry %s --feedback TEXT\n", seen, job.ID)
		return
	case last.Flaw != "" || last.Check != nil && !last.Check.Passed:
		s.Printf("\nMend your edit:      redraft approve %s --edit\n", seen)
	default:
		s.Printf("\nApprove this draft:  redraft approve %s\nor edit it first:    redraft approve %[1]s --edit\n", seen)
	}
	s.Printf("or send it back:     redraft reject %s --feedback TEXT\n", seen)
}

// indented gives each member of a JSON value a line. It returns any other text as it is.
func indented(text string) string {
	var out bytes.Buffer
	// Indentation takes space that grows with the square of the depth.
	if strings.Count(text, "[")+strings.Count(text, "{") > 1000 || json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

func showAttempt(s *Screen, attempt tasks.Attempt) {
	s.Printf("\n%s  %s\n", s.Paint(Bold, fmt.Sprint("Attempt ", attempt.Number)), s.Paint(Dim, call(attempt.Call)))
	s.quote(attempt.Draft)
	if attempt.Flaw != "" {
		s.Printf("%s: %s\n", s.Paint(Red, "Not usable"), Clean(attempt.Flaw))
	}
	if attempt.RepeatOf != 0 {
		s.Printf("It repeats attempt %d, whose check and verdict stand.\n", attempt.RepeatOf)
	}
	switch check := attempt.Check; {
	case check == nil:
	case check.Passed:
		s.Printf("%s\n", s.Paint(Green, "Check passed"))
	case check.TimedOut:
		s.Printf("%s\n", s.Paint(Red, "Check timed out"))
		s.quote(check.Output)
	default:
		s.Printf("%s with exit code %d\n", s.Paint(Red, "Check failed"), check.ExitCode)
		s.quote(check.Output)
	}
	showScreening(s, attempt)
	if attempt.Verdict != nil {
		s.verdict(*attempt.Verdict, s.byCall(attempt.Review))
	}
	if attempt.Person != nil {
		s.verdict(*attempt.Person, " by a person")
	}
}

// showScreening avoids the word "approved", since a screener approves nothing.
func showScreening(s *Screen, attempt tasks.Attempt) {
	switch by := s.byCall(attempt.ScreenCall); {
	case attempt.ScreenError != "":
		s.Printf("%s%s\n", s.Paint(Yellow, "The screener gave no verdict"), by)
		s.quote(attempt.ScreenError)
	case attempt.Screen == nil:
	case attempt.Screen.Approved:
		s.Printf("The screener let it through%s\n", by)
		s.quote(attempt.Screen.Feedback)
	default:
		s.Printf("%s%s\n", s.Paint(Red, "The screener rejected it"), by)
		s.quote(attempt.Screen.Feedback)
	}
}

// byCall describes the call behind a verdict, if there was one.
func (s *Screen) byCall(c *tasks.Call) string {
	if c == nil {
		return ""
	}
	return "  " + s.Paint(Dim, call(*c))
}

func call(c tasks.Call) string {
	if c.Model == tasks.Person && c.Tokens == (tasks.Tokens{}) {
		return "edited by a person"
	}
	parts := []string{Line(c.Model, 40), duration(c.FinishedAt.Sub(c.StartedAt)), tokens(c.Tokens), cost(c.Usage)}
	if c.Host != "" {
		parts = append(parts, fmt.Sprintf("%s, pid %d", Line(c.Host, 64), c.PID))
	}
	return strings.Join(parts, " · ")
}

// Verdict shows a reviewer's answer.
func Verdict(s *Screen, verdict tasks.Verdict) { s.verdict(verdict, "") }

func (s *Screen) verdict(verdict tasks.Verdict, by string) {
	word := s.Paint(Red, "Rejected")
	if verdict.Approved {
		word = s.Paint(Green, "Approved")
	}
	s.Printf("%s%s\n", word, by)
	s.quote(verdict.Feedback)
	if verdict.ImprovedOutput != "" {
		s.Printf("The reviewer's suggestion, which nothing has checked:\n")
		s.quote(verdict.ImprovedOutput)
	}
}

// NoResult says why a job ended without a result.
func NoResult(s *Screen, job tasks.Job) {
	s.Printf("The job ended %s, after %s.\n", s.Paint(styleOf(job.State), string(job.State)), Count(job.Attempts, "attempt"))
	s.quote(cmp.Or(string(job.Error), job.Feedback))
	s.Printf("See every attempt with: redraft status %s\n", job.ID)
}

// quote puts a bar before each line, so that no line of a draft can be mistaken for a verdict.
func (s *Screen) quote(text string) {
	for _, line := range lines(text) {
		s.Printf("  %s %s\n", s.Paint(Dim, "│"), line)
	}
}
