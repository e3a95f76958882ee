// Package metrics counts what a process does, for Prometheus.
package metrics

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// Metrics belong to one client, and stay out of Prometheus's global registry.
type Metrics struct {
	calls, tokens, dollars *prometheus.CounterVec
	latency                *prometheus.HistogramVec
	gauges                 func(context.Context) (Gauges, error)
}

// Gauges are read from the store at each scrape.
type Gauges struct {
	Queued map[ledger.Lane]int
	Gates  gate.Table
	Outbox ledger.Backlog
	Now    time.Time
}

// New returns metrics at zero.
func New(gauges func(context.Context) (Gauges, error)) *Metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Metrics{
		gauges:  gauges,
		calls:   counter("redraft_calls_total", "Model calls and checks of this process.", "stage", "model", "outcome"),
		tokens:  counter("redraft_tokens_total", "Tokens. Cached and cache_write are parts of input, and reasoning of output.", "stage", "model", "kind"),
		dollars: counter("redraft_cost_usd_total", "Dollars; for a subscription, at list price.", "stage", "model", "billing"),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "redraft_call_duration_seconds", Help: "How long calls and checks took.",
			Buckets: prometheus.ExponentialBuckets(0.125, 2, 13),
		}, []string{"stage", "outcome"}),
	}
}

// Observe counts one call or check.
func (m *Metrics) Observe(call loop.Call, outcome string) {
	stage := string(call.Stage)
	m.calls.WithLabelValues(stage, call.Model, outcome).Inc()
	m.latency.WithLabelValues(stage, outcome).Observe(call.Finished.Sub(call.Started).Seconds())
	add := func(counter *prometheus.CounterVec, kind string, amount float64) {
		if amount > 0 {
			counter.WithLabelValues(stage, call.Model, kind).Add(amount)
		}
	}
	add(m.tokens, "input", float64(call.Tokens.Input))
	add(m.tokens, "output", float64(call.Tokens.Output))
	add(m.tokens, "cached", float64(call.Tokens.Cached))
	add(m.tokens, "cache_write", float64(call.Tokens.CacheWrite))
	add(m.tokens, "reasoning", float64(call.Tokens.Reasoning))
	use := ledger.UseOf(call)
	add(m.dollars, "paid", use.Cost.USD())
	add(m.dollars, "subscription", use.ListPrice.USD())
}

// Handler serves the metrics. With the store out of reach it still serves the process's own.
func (m *Metrics) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
		defer cancel()
		registry := prometheus.NewRegistry()
		registry.MustRegister(m.calls, m.tokens, m.dollars, m.latency)
		gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
			g := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
			registry.MustRegister(g)
			return g
		}
		up := gauge("redraft_store_up", "Whether the store answered.").WithLabelValues()
		if gauges, err := m.gauges(ctx); err == nil {
			up.Set(1)
			gauges.setDepths(gauge("redraft_queue_depth", "Queued jobs of all batches.", "stage", "provider"))
			gauges.setWaits(gauge("redraft_waits", "Accounts and models that calls wait for.", "reason"))
			gauge("redraft_webhooks_waiting", "Events that the receiver has not yet taken.").WithLabelValues().Set(float64(gauges.Outbox.Waiting))
			gauge("redraft_webhooks_failing", "Waiting events for which a try has failed.").WithLabelValues().Set(float64(gauges.Outbox.Failing))
			registry.MustRegister(prometheus.NewCounterFunc(
				prometheus.CounterOpts{Name: "redraft_webhooks_dropped_total", Help: "Events that were given up."},
				func() float64 { return float64(gauges.Outbox.Dropped) }))
		}
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

// anyProvider labels the jobs that name none. Prometheus would drop an empty label.
const anyProvider = "default"

// gateReasons are always shown, so that a graph or an alert has a zero to rise from.
var gateReasons = []tasks.ReasonCode{
	tasks.ReasonRateLimit, tasks.ReasonUsageLimit, tasks.ReasonOutage,
	tasks.ReasonAuth, tasks.ReasonCredit, tasks.ReasonModel, tasks.ReasonSetup, tasks.ReasonSandbox,
}

func (g Gauges) setDepths(depth *prometheus.GaugeVec) {
	for _, stage := range tasks.Stages() {
		depth.WithLabelValues(string(stage), anyProvider)
	}
	for lane, length := range g.Queued {
		depth.WithLabelValues(string(lane.Stage()), cmp.Or(lane.Provider(), anyProvider)).Set(float64(length))
	}
}

func (g Gauges) setWaits(waits *prometheus.GaugeVec) {
	for _, reason := range gateReasons {
		waits.WithLabelValues(string(reason))
	}
	for _, shut := range g.Gates {
		if shut.Shut(g.Now) {
			waits.WithLabelValues(string(shut.Code)).Inc()
		}
	}
}
