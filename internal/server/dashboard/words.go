package dashboard

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/redraft/redraft/tasks"
)

// words are the templates' functions. All return plain text, which the templates escape.
var words = template.FuncMap{
	"ago":      ago,
	"cost":     cost,
	"count":    count,
	"dollars":  dollars,
	"doing":    doing,
	"excerpt":  excerptOf,
	"fromNow":  humanize.Time,
	"line":     func(most int, text any) string { return oneLine(fmt.Sprint(text), most) },
	"number":   number,
	"percent":  func(share float64) string { return fmt.Sprintf("%.2f%%", share) },
	"roles":    roles,
	"seconds":  func(s float64) string { return duration(time.Duration(s * float64(time.Second))) },
	"sentence": sentence,
	"shares":   shares,
	"size":     func(n int) string { return humanize.IBytes(uint64(n)) },
	"tokens":   tokens,
	"took":     func(from, to time.Time) string { return duration(to.Sub(from)) },
}

func number(n int) string { return humanize.Comma(int64(n)) }

// count writes a number with its noun.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// dollars keeps enough digits to show what one cheap call costs.
func dollars(usd float64) string {
	switch {
	case usd == 0 || usd >= 0.1:
		return "$" + humanize.FormatFloat("#,###.##", usd)
	case usd >= 0.001:
		return fmt.Sprintf("$%.4f", usd)
	case usd >= 0.000001:
		return strings.TrimRight(fmt.Sprintf("$%.6f", usd), "0")
	}
	return "< $0.000001"
}

// cost is what was billed. A model with no known price makes it unknown, not zero.
func cost(usd *float64) string {
	if usd == nil {
		return "unknown"
	}
	return dollars(*usd)
}

func tokens(t tasks.Tokens) string {
	return humanize.Comma(t.Input) + " in, " + humanize.Comma(t.Output) + " out"
}

func duration(d time.Duration) string {
	switch {
	case d >= time.Hour:
		return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	case d >= time.Minute:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d ms", max(d, 0).Milliseconds())
}

// ago does not count seconds, which would keep a page that is at rest flickering.
func ago(t time.Time) string {
	if time.Since(t) < time.Minute {
		return "just now"
	}
	return humanize.Time(t)
}

// doing is a job's state, with its stage if it has one.
func doing(state tasks.State, stage tasks.Stage) string {
	if stage == "" {
		return string(state)
	}
	return string(state) + ": " + string(stage)
}

func roles(process tasks.Process) string {
	var parts []string
	if slots := process.Slots[tasks.StageGenerate]; slots > 0 {
		parts = append(parts, "worker with "+count(slots, "slot"))
	}
	if slots := process.Slots[tasks.StageReview]; slots > 0 {
		parts = append(parts, "reviewer with "+count(slots, "slot"))
	}
	if len(parts) == 0 {
		return "worker for tasks that name a provider"
	}
	return strings.Join(parts, ", ")
}

// sentence starts a message with a capital, unless its first word is a name such as max_retries.
func sentence(message any) string {
	text := oneLine(fmt.Sprint(message), 2000)
	first, _, _ := strings.Cut(text, " ")
	if first == "" || strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") != "" {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
