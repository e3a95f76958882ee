package display

import (
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

const hostile = "a\x1b[2J\x1b]0;title\x07\r\u009b1m\u202e\x9bz"

func TestATerminalGetsNoControlsAndAPipeGetsEveryByte(t *testing.T) {
	var pipe, terminal strings.Builder
	if err := (&Screen{to: &pipe}).Text(hostile); err != nil || pipe.String() != hostile+"\n" {
		t.Errorf("a pipe got %q, %v", pipe.String(), err)
	}

	s := &Screen{to: &terminal, terminal: true, width: 80}
	verdict := &tasks.Verdict{Feedback: hostile, ImprovedOutput: hostile}
	job := tasks.Job{Name: hostile, Task: hostile, Error: hostile, History: []tasks.Attempt{{
		Draft: hostile, Call: tasks.Call{Model: hostile}, Check: &tasks.CheckResult{Output: hostile}, Verdict: verdict, Person: verdict,
	}}}
	batch := tasks.Batch{Name: hostile, Reason: hostile, Report: tasks.Report{Models: []tasks.ModelUsage{{Model: hostile}}}}
	Job(s, job)
	NoResult(s, job)
	Batch(s, batch)
	ListRow(s, batch)
	s.Warn(hostile)
	if Table(s, func(yield func(tasks.Job, error) bool) { yield(job, nil) }) != nil || s.Text(hostile) != nil {
		t.Fatal("writing failed")
	}
	if strings.ContainsAny(terminal.String(), "\x1b\x07\r\u009b\u202e") || !strings.HasSuffix(terminal.String(), "z\n") {
		t.Errorf("a terminal got %q", terminal.String())
	}
}

func TestADraftLooksAsItIs(t *testing.T) {
	const draft, want = "# note\rrun()\u2028é\r\nend\n", "# note‹U+000D›run()‹U+2028›é\nend\n"
	var status, data strings.Builder
	Job(&Screen{to: &status, width: 80}, tasks.Job{History: []tasks.Attempt{{Draft: draft}}})
	if first, _, _ := strings.Cut(want, "\n"); !strings.Contains(status.String(), first) {
		t.Errorf("status shows %q", status.String())
	}
	terminal := (&Screen{to: &data, terminal: true}).Data()
	for _, b := range []byte(draft) {
		if _, err := terminal.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	if data.String() != want {
		t.Errorf("written a byte at a time, it shows as %q", data.String())
	}
}

// The bar is erased by counting rows, so each filler must draw one row at most, at any width.
func TestEachRowOfTheBarFits(t *testing.T) {
	p := NewProgress(&Screen{})
	p.record(tasks.Batch{
		Total: 1000, Counts: map[tasks.State]int{tasks.Approved: 400, tasks.Rejected: 7, tasks.Running: 16, tasks.Waiting: 577},
		Reason: tasks.Optional(strings.Repeat("日本語 rate\nlimit ", 40)),
	})
	for width := 10; width < 200; width += 7 {
		for row := -1; row < 2*mostWrapped; row++ {
			draw := p.drawBar
			if row >= 0 {
				draw = p.detail(row)
			}
			var drawn strings.Builder
			err := draw(&drawn, decor.Statistics{AvailableWidth: width})
			if line := strings.TrimSuffix(drawn.String(), "\n"); err != nil || strings.Contains(line, "\n") || runewidth.StringWidth(line) >= width {
				t.Errorf("row %d at width %d is %q, %v", row, width, line, err)
			}
		}
	}
}

func TestAHeldJobShowsCommandsWithItsDigest(t *testing.T) {
	var out strings.Builder
	Job(&Screen{to: &out, width: 80}, tasks.Job{ID: "b.1", State: tasks.Held, History: []tasks.Attempt{{Digest: "old"}, {Digest: "0123456789abcdef"}}})
	for _, want := range []string{"redraft approve b.1 --digest 0123456789ab\n", "redraft reject b.1 --digest 0123456789ab --feedback"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in %q", want, out.String())
		}
	}
}

func TestWhatIsSetAsideShowsOnlyIfThereIsAny(t *testing.T) {
	for _, usd := range []float64{0, 0.25} {
		var out strings.Builder
		Batch(&Screen{to: &out, width: 80}, tasks.Batch{Usage: tasks.Usage{CostUSD: new(0.0)}, SetAsideUSD: usd})
		if strings.Contains(out.String(), present.Dollars(usd)+" set aside") != (usd > 0) {
			t.Errorf("with $%v set aside, status shows %q", usd, out.String())
		}
	}
}
