package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

func (a *app) dryRun(client *redraft.Client, submission tasks.Submission) error {
	preview, err := client.Preview(submission)
	if err != nil {
		return err
	}
	a.out.Printf("Jobs      %d\n", preview.Jobs)
	if submission.Reuse != "" {
		a.out.Printf("Reused    %d with no call, and %d whose drafts are judged again\n", preview.Reused, preview.JudgedAgain)
	}
	a.out.Printf("Worker    %s\n", display.Clean(strings.Join(preview.Workers, ", ")))
	if preview.Screener != "" {
		a.out.Printf("Screener  %s\n", display.Clean(preview.Screener))
	}
	a.out.Printf("Reviewer  %s\n", display.Clean(cmp.Or(preview.Reviewer, "none")))
	a.listAttachments(preview.Attachments)
	a.out.Printf("Forecast  %s\n", roughly(preview.Forecast))
	a.out.Printf("          if %s; --first N measures it\n", preview.Assumptions)
	for _, warning := range preview.Warnings {
		a.err.Warn(warning)
	}
	for _, prompt := range preview.Prompts {
		a.out.Printf("\n%s\n", a.out.Paint(display.Bold, "--- "+display.Line(prompt.Job, 60)+" ---"))
		if prompt.System != "" {
			a.out.Printf("%s %s\n", a.out.Paint(display.Dim, "System:"), display.Clean(prompt.System))
		}
		a.out.Printf("%s\n", display.Clean(prompt.Text))
	}
	a.err.Printf("\nThis was a dry run: nothing was stored or called.\n")
	return nil
}

func (a *app) listAttachments(files []redraft.Attachment) {
	const mostListed = 10
	if len(files) == 0 {
		return
	}
	var total uint64
	for _, file := range files {
		total += uint64(file.Size)
	}
	a.out.Printf("Attached  %d, with %s in all\n", len(files), humanize.Bytes(total))
	for _, file := range files[:min(len(files), mostListed)] {
		a.out.Printf("          %s (%s, %s)\n", display.Line(file.Name, 200), file.MediaType, humanize.Bytes(uint64(file.Size)))
	}
	if len(files) > mostListed {
		a.out.Printf("          and %d more\n", len(files)-mostListed)
	}
}

func roughly(f tasks.Forecast) string {
	cost := "an unknown cost"
	if f.CostUSD != nil {
		cost = "roughly " + present.Dollars(*f.CostUSD)
	}
	if f.SubscriptionUSD > 0 {
		cost += fmt.Sprintf(", and %s at list price on the subscription", present.Dollars(f.SubscriptionUSD))
	}
	return fmt.Sprintf("%s, in about %s", cost, time.Duration(math.Ceil(f.Seconds))*time.Second)
}
