package redraft

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/tasks"
)

// A Finding is one line of a diagnosis. One that is not fine names the fix.
type Finding struct {
	// Subject is setting, store, fleet, webhook, worker, reviewer or sandbox. Later releases may add more.
	Subject  string
	Severity Severity
	Message  string
}

// Severity says how much a finding matters.
type Severity string

// The severities of a finding.
const (
	SeverityOK      Severity = "ok"
	SeverityWarning Severity = "warning" // Work runs, but some is at risk or cannot.
	SeverityFault   Severity = "fault"
)

// DiagnoseOptions are for [Client.Diagnose].
type DiagnoseOptions struct {
	// Live also makes one small call to each model. Without it, nothing is paid for.
	Live bool
}

// Diagnose checks the settings, the store, both models, the sandbox and, on Redis, the fleet. On a
// [Config.Lazy] client, a store out of reach is a finding like any other.
func (c *Client) Diagnose(ctx context.Context, options DiagnoseOptions) []Finding {
	var findings []Finding
	for _, source := range c.config.sources {
		findings = append(findings, Finding{"setting", SeverityOK, fmt.Sprintf("%s=%s (%s)", source.Name, source.Value, source.From)})
	}
	return slices.Concat(findings,
		c.diagnoseStore(ctx),
		c.diagnoseModel(ctx, "worker", tasks.StageGenerate, options.Live),
		c.diagnoseModel(ctx, "reviewer", tasks.StageReview, options.Live),
		c.diagnoseSandbox(ctx))
}

func (c *Client) diagnoseStore(ctx context.Context) []Finding {
	const lowRoom = 64 << 20
	b, err := c.connect(ctx)
	if err != nil {
		return []Finding{{"store", SeverityFault, err.Error()}}
	}
	health, err := b.ledger.Health(ctx)
	if err != nil {
		return []Finding{{"store", SeverityFault, err.Error()}}
	}
	findings := []Finding{{"store", SeverityOK, health.Summary}}
	if health.Room < lowRoom {
		health.Warnings = append(health.Warnings,
			fmt.Sprintf("only %d MiB are free; make room, or run: redraft delete --older-than 30d", max(health.Room, 0)>>20))
	}
	for _, warning := range health.Warnings {
		findings = append(findings, Finding{"store", SeverityWarning, warning})
	}
	if !c.local() {
		findings = append(findings, c.diagnoseFleet(ctx))
	}
	return append(findings, b.diagnoseWebhooks(ctx)...)
}

func (c *Client) diagnoseFleet(ctx context.Context) Finding {
	processes, err := c.Processes(ctx)
	if err != nil {
		return Finding{"fleet", SeverityFault, err.Error()}
	}
	var workers, reviewers int
	for _, process := range processes {
		workers += min(process.Slots[tasks.StageGenerate], 1)
		reviewers += min(process.Slots[tasks.StageReview], 1)
	}
	live := fmt.Sprintf("live in the namespace %s: workers %d, reviewers %d", c.config.Namespace, workers, reviewers)
	if workers == 0 || reviewers == 0 {
		return Finding{"fleet", SeverityWarning, live + "; jobs wait until redraft worker and redraft reviewer both run"}
	}
	return Finding{"fleet", SeverityOK, live}
}

func (c *Client) diagnoseModel(ctx context.Context, role string, stage tasks.Stage, live bool) []Finding {
	target, err := c.parts.Models.Target(stage, "")
	if err != nil {
		return []Finding{{role, SeverityFault, err.Error()}}
	}
	limited, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	found, err := target.Inspect(limited)
	if err != nil {
		return []Finding{{role, SeverityFault, fmt.Sprintf("%s: %v", target, err)}}
	}
	findings := []Finding{{role, SeverityOK, fmt.Sprintf("%s: %s", target, found.Summary)}}
	if found.Doubt != "" {
		findings = append(findings, Finding{role, SeverityWarning, found.Doubt})
	}
	if target.Price == nil && !target.Subscription {
		findings = append(findings, Finding{role, SeverityWarning, fmt.Sprintf(
			"the price of %s is not known, so costs are blank and a budget pauses; set REDRAFT_PRICES=%s=IN/OUT", target, target.Name)})
	}
	if !live {
		return findings
	}
	if stage == tasks.StageReview {
		_, err = c.Review(ctx, tasks.Spec{Task: "Write the word OK."}, "OK")
	} else {
		_, err = c.parts.Models.Call(ctx, stage, target, prompt.Ping())
	}
	if err != nil {
		return append(findings, Finding{role, SeverityFault, err.Error()})
	}
	return append(findings, Finding{role, SeverityOK, "a live call was answered"})
}

// diagnoseSandbox counts a missing bubblewrap as a fault only for a user who chose it.
func (c *Client) diagnoseSandbox(ctx context.Context) []Finding {
	finding := Finding{"sandbox", SeverityOK, "a trial check passed"}
	switch err := c.parts.Checks.Probe(ctx); {
	case err != nil && c.config.Sandbox == "":
		finding.Severity, finding.Message = SeverityWarning, "tasks with a check cannot run: "+err.Error()
	case err != nil:
		finding.Severity, finding.Message = SeverityFault, err.Error()
	case c.config.Sandbox == "none":
		finding.Severity = SeverityWarning
		finding.Message = "checks run model-written code with your own rights; unset REDRAFT_SANDBOX to use bubblewrap"
	}
	return []Finding{finding}
}
