package display

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/redraft/redraft/tasks"
)

const (
	// plainEvery is how often a progress line is printed when the screen is not a terminal.
	plainEvery = 15 * time.Second
	// rateSpan is how far back the rate looks.
	rateSpan = time.Minute
	// mostWrapped is how many rows the counts, or the reason, may take.
	mostWrapped = 4
)

// Progress shows a batch while a command waits for it: as a live bar on a terminal, and otherwise as
// a plain line now and then.
type Progress struct {
	screen *Screen
	stop   func() // Takes the bar away, if there is one.

	mu      sync.Mutex
	batch   tasks.Batch
	samples []sample
	printed time.Time
}

type sample struct {
	at    time.Time
	ended int
}

// NewProgress shows nothing until it is given a batch.
func NewProgress(s *Screen) *Progress { return &Progress{screen: s, stop: func() {}} }

// Show takes the batch's latest state.
func (p *Progress) Show(batch tasks.Batch) {
	before, now := p.record(batch), time.Now()
	if before.ID == "" {
		p.introduce(batch)
		p.printed = now
	}
	if p.screen.animated() || batch.State != tasks.BatchRunning {
		return
	}
	if newWait := batch.ReasonCode != "" && batch.ReasonCode != before.ReasonCode; newWait || now.Sub(p.printed) >= plainEvery {
		p.printed = now
		line := p.summary() + "; " + Counts(p.screen, batch)
		if batch.Reason != "" {
			line += "; " + reason(batch)
		}
		p.screen.Printf("%s\n", line)
	}
}

// record stores the batch's latest state and a sample for the rate, and returns the previous state.
func (p *Progress) record(batch tasks.Batch) (before tasks.Batch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before, p.batch = p.batch, batch
	p.samples = append(p.samples, sample{time.Now(), batch.Ended()})
	for time.Since(p.samples[0].at) > rateSpan && len(p.samples) > 1 {
		p.samples = p.samples[1:]
	}
	return before
}

func (p *Progress) introduce(batch tasks.Batch) {
	if batch.Existing {
		p.screen.Printf("Resuming batch %s, which has these same tasks: %d of %s ended\n", batch.ID, batch.Ended(), Count(batch.Total, "job"))
	} else {
		p.screen.Printf("%s\n", p.screen.Paint(Dim, "Batch "+batch.ID+": "+Count(batch.Total, "job")))
	}
	if !p.screen.animated() {
		return
	}
	file := p.screen.redirect(io.Discard)
	bars := mpb.New(mpb.WithOutput(file), mpb.WithAutoRefresh())
	details := make([]mpb.BarFiller, 2*mostWrapped)
	for row := range details {
		details[row] = p.detail(row)
	}
	bar, err := bars.Add(0, mpb.BarFillerFunc(p.drawBar), mpb.BarFillerTrim(), mpb.BarBtmExtender(details...))
	if err != nil {
		p.screen.redirect(file)
		return
	}
	p.screen.redirect(bars) // Warnings appear above the bar.
	p.stop = func() {
		p.screen.redirect(file)
		bar.Abort(true)
		bars.Wait()
	}
}

// Stopping tells the user why an interrupted command has not exited yet.
func (p *Progress) Stopping() {
	if p.screen.terminal {
		p.screen.Printf("\r") // Over the echo of Ctrl-C.
	}
	if id := p.latest().ID; id != "" {
		p.screen.Printf("Stopping: calls in flight may finish. Interrupt again to exit at once.\n"+
			"Either way, you can go on with: redraft resume %s\n", id)
	}
}

// Close takes the bar off the screen.
func (p *Progress) Close() { p.stop() }

// summary gives the jobs that have ended, the rate and the time left.
func (p *Progress) summary() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	first, last := p.samples[0], p.samples[len(p.samples)-1]
	text := fmt.Sprintf("%d/%d", last.ended, p.batch.Total)
	if elapsed := last.at.Sub(first.at); last.ended > first.ended && elapsed > time.Second {
		perSecond := float64(last.ended-first.ended) / elapsed.Seconds()
		if perSecond >= 1 {
			text += fmt.Sprintf(" · %.1f/s", perSecond)
		} else {
			text += fmt.Sprintf(" · %.0f/min", perSecond*60)
		}
		if p.batch.Reason == "" {
			text += " · " + duration(time.Duration(float64(p.batch.Total-last.ended)/perSecond*float64(time.Second))) + " left"
		}
	}
	return text
}

func (p *Progress) latest() tasks.Batch {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.batch
}

func (p *Progress) drawBar(w io.Writer, stats decor.Statistics) error {
	batch, text := p.latest(), Line(p.summary(), stats.AvailableWidth-1)
	// The bar's width leaves room for the longest text, so that it holds still.
	if cells := min(stats.AvailableWidth-max(runewidth.StringWidth(text)+2, 40), 50); cells >= 8 {
		good, ended := cells*batch.Succeeded()/batch.Total, cells*batch.Ended()/batch.Total
		text = p.screen.Paint(Green, strings.Repeat("█", good)) + p.screen.Paint(Red, strings.Repeat("▓", ended-good)) +
			p.screen.Paint(Dim, strings.Repeat("░", cells-ended)) + " " + text
	}
	_, err := io.WriteString(w, text)
	return err
}

// detail draws one of the rows under the bar: the counts, and then the reason for any wait. Each stays
// within the terminal, since a row that wrapped would not be erased.
func (p *Progress) detail(row int) mpb.BarFillerFunc {
	return func(w io.Writer, stats decor.Statistics) (err error) {
		batch, width := p.latest(), stats.AvailableWidth-1
		counts := Counts(&Screen{}, batch)
		if batch.CostUSD != nil && *batch.CostUSD > 0 {
			counts += " · " + paid(batch.Usage)
		}
		rows := wrap(counts, width, mostWrapped)
		for _, line := range wrap(reason(batch), width, mostWrapped) {
			rows = append(rows, p.screen.Paint(Yellow, line))
		}
		if row < len(rows) {
			_, err = fmt.Fprintln(w, rows[row])
		}
		return err
	}
}
