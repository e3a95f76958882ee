package redraft

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/webhook"
)

// A Webhook says where to post batch.finished, batch.paused and job.held, signed as Standard Webhooks.
type Webhook struct {
	URL string
	// Secret is "whsec_" and the key in base64. It is required with URL.
	Secret string
}

// SendWebhooks has the client send the store's events to [Config.Webhook], if that is set, until [Client.Close].
// It returns at once. A client that works on jobs sends them without this call.
func (c *Client) SendWebhooks(ctx context.Context) error {
	b, err := c.connect(ctx)
	if err == nil {
		b.startWebhooks(ctx)
	}
	return err
}

// webhooks are a client's two background roles for events: one watches for pauses, and one sends.
type webhooks struct {
	// receiver is nil without the setting.
	receiver *webhook.Receiver
	once     sync.Once
	stop     func()
}

func (b *backend) startWebhooks(ctx context.Context) {
	if b.webhooks.receiver == nil {
		return
	}
	b.webhooks.once.Do(func() {
		sender := webhook.Start(ctx, b.ledger, b.webhooks.receiver, b.log)
		watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
		var watch sync.WaitGroup
		watch.Go(func() { b.engine.WatchForPauses(watching) })
		b.webhooks.stop = func() {
			stopWatching()
			watch.Wait()
			sender.Stop()
		}
	})
}

// stopWebhooks sends what is due. In local mode a client that only caused an event, as by a cancel,
// sends it too, since there may be no other process.
func (b *backend) stopWebhooks() {
	if b.ledger.Local() && b.ledger.WroteEvents() {
		b.startWebhooks(context.Background())
	}
	if b.webhooks.stop != nil {
		b.webhooks.stop()
	}
}

// diagnoseWebhooks reads the store's outbox, so it also reports on the senders in other processes.
func (b *backend) diagnoseWebhooks(ctx context.Context) []Finding {
	const longestOverdue = time.Minute
	backlog, err := b.ledger.Backlog(ctx)
	if err != nil {
		return []Finding{{"webhook", SeverityFault, err.Error()}}
	}
	var findings []Finding
	add := func(severity Severity, format string, args ...any) {
		findings = append(findings, Finding{"webhook", severity, fmt.Sprintf(format, args...)})
	}
	if backlog.Failing > 0 {
		add(SeverityWarning, "events that failed and will be sent again: %d; the last failure: %s", backlog.Failing, backlog.LastFailure)
	}
	if backlog.Overdue > longestOverdue {
		add(SeverityWarning, "events that wait: %d, one for %v; the receiver is slow, or no worker, reviewer or server runs with REDRAFT_WEBHOOK_URL",
			backlog.Waiting, backlog.Overdue.Round(time.Second))
	}
	if backlog.DroppedLately {
		add(SeverityWarning, `events were dropped unsent in the last three days (%d in all); "redraft list" shows how the batches stand`, backlog.Dropped)
	}
	if len(findings) == 0 && b.webhooks.receiver != nil {
		add(SeverityOK, "events go to %s; waiting: %d", b.webhooks.receiver, backlog.Waiting)
	}
	return findings
}
