// Package role holds the two roles of a process, worker and reviewer: which model each calls, and how.
package role

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/tasks"
)

// A Role is how a process makes the calls of the worker or of the reviewer.
type Role struct {
	// Model is for tasks that name none. Empty means the catalog's default for a worker.
	Model string
	// Concurrency is for each provider. Zero is the provider's default.
	Concurrency int
	RPM         float64
	Timeout     time.Duration
	// ExtraBody is a JSON object for requests to the provider of Model. Another provider may refuse its fields.
	ExtraBody string
}

// Models calls the models of both roles. It is safe for concurrent use.
type Models struct {
	Catalog          *provider.Catalog
	Worker, Reviewer Role
}

// For returns the role that makes a stage's calls.
func (m *Models) For(stage tasks.Stage) Role {
	if stage == tasks.StageReview {
		return m.Reviewer
	}
	return m.Worker
}

// Target resolves the model that a task names for a stage, or the role's own for no name.
func (m *Models) Target(stage tasks.Stage, name string) (target provider.Target, err error) {
	if name = cmp.Or(name, m.For(stage).Model); name == "" {
		if name, err = m.Catalog.DefaultWorker(); err != nil {
			return target, err
		}
	}
	return m.Catalog.Resolve(name)
}

// Call makes one request within the role's time limit. Its error is nil or a [*model.Error], unless ctx
// has ended.
func (m *Models) Call(ctx context.Context, stage tasks.Stage, target provider.Target, request model.Request) (model.Reply, error) {
	if extra := m.For(stage).ExtraBody; extra != "" {
		if own, err := m.Target(stage, ""); err == nil && own.Provider == target.Provider {
			request.ExtraBody = []byte(extra)
		}
	}
	limited, cancel := context.WithTimeout(ctx, m.For(stage).Timeout)
	defer cancel()
	reply, err := target.Call(limited, request)
	if _, classified := errors.AsType[*model.Error](err); err != nil && !classified && ctx.Err() == nil {
		err = &model.Error{Class: model.Retry, Message: fmt.Sprintf("%s: %v", target, err)}
	}
	return reply, err
}
