package openai

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// Inspect asks for the server's list of models, which is free, and says what it found. A missing
// list or name is no fault: many servers have no list, or answer to names that are not on it.
func (m *Model) Inspect(ctx context.Context) (found model.Inspection, _ error) {
	exchange := exchange{config: &m.config}
	_, err := m.client(&exchange).ListModels(ctx)
	if exchange.status == 0 {
		return found, m.unanswered(ctx, &exchange, err, m.checkServer())
	}
	var list struct {
		Data []struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	if !exchange.succeeded() || json.Unmarshal(exchange.body, &list) != nil {
		problem := parseProblem(&exchange)
		if failure := m.classify(problem); m.retired(problem) || blocksCalls(problem, failure) {
			if failure.Class == model.Retry { // It has no advice, because a job would just try again.
				failure.Message += ". " + m.checkServer()
			}
			return found, failure
		}
		return model.Inspection{Summary: m.host() + " answers, but gives no list of models"}, nil
	}
	for _, entry := range list.Data {
		// Gemini lists "models/NAME", and Ollama "NAME:latest".
		if name := m.config.Model; entry.ID == name || strings.HasSuffix(entry.ID, "/"+name) || entry.ID == name+":latest" {
			return model.Inspection{Summary: m.host() + " offers " + name}, nil
		}
	}
	return model.Inspection{
		Summary: m.host() + " answers",
		Doubt:   fmt.Sprintf("the server does not list %s; if a call fails, check the name or install the model there", m.config.Model),
	}, nil
}

// blocksCalls reports whether a refusal to list models means that calls would fail too. A 403 does
// not, since a key may be allowed to chat and nothing else.
func blocksCalls(p problem, failure *model.Error) bool {
	return p.status/100 == 3 || p.status > http.StatusNotImplemented || p.status == http.StatusProxyAuthRequired ||
		failure.Code == tasks.ReasonCredit || failure.Code == tasks.ReasonAuth && p.status != http.StatusForbidden
}
