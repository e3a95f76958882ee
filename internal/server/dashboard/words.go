package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

// words are the templates' functions. All return plain text, which the templates escape.
var words = template.FuncMap{
	"ago":        ago,
	"batchState": present.BatchState,
	"cost":       present.Cost,
	"count":      count,
	"dir":        func(text any) string { return direction(fmt.Sprint(text)) },
	"dollars":    present.Dollars,
	"doing":      present.StateAndStage,
	"excerpt":    excerptOf,
	"fromNow":    humanize.Time,
	"held":       func(batch tasks.Batch) int { return batch.Counts[tasks.Held] },
	"labels":     present.Labels,
	"priority":   present.Priority,
	"line":       func(most int, text any) string { return oneLine(fmt.Sprint(text), most) },
	"number":     number,
	"percent":    func(share float64) string { return fmt.Sprintf("%.2f%%", share) },
	"plain":      textutil.Plain,
	"restart":    restart,
	"roles":      roles,
	"seconds":    func(s float64) string { return duration(time.Duration(s * float64(time.Second))) },
	"sentence":   sentence,
	"shares":     shares,
	"size":       func(n int) string { return humanize.IBytes(uint64(n)) },
	"tokens":     tokens,
	"took":       func(from, to time.Time) string { return duration(to.Sub(from)) },
	"verbatim":   codeExcerptOf,
}

func number(n int) string { return humanize.Comma(int64(n)) }

// count writes a number with its noun.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func tokens(t tasks.Tokens) string {
	return humanize.Comma(t.Input) + " in" + present.CacheUse(t, humanize.Comma) + ", " + humanize.Comma(t.Output) + " out"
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

// ago says "just now" for the first minute, so that an idle page does not change every second.
func ago(t time.Time) string {
	if time.Since(t) < time.Minute {
		return "just now"
	}
	return humanize.Time(t)
}

// restart says what a person must know who mends a wait by changing a setting. It is empty if no setting would.
func restart(code tasks.ReasonCode) string {
	const how = " needs a restart: stop Redraft and start it again with the new setting, and the batch goes on by itself"
	switch code {
	case tasks.ReasonAuth:
		return "A new key" + how
	case tasks.ReasonNoPrice:
		return "A new price" + how
	case tasks.ReasonModel, tasks.ReasonSetup, tasks.ReasonSandbox:
		return "A change to the settings" + how
	}
	return ""
}

func roles(process tasks.Process) string {
	return cmp.Or(present.Roles(process, count), "worker for tasks that name a provider")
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
