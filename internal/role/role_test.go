package role

import (
	"context"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/tasks"
)

// A recorder keeps the extra body of the last request.
type recorder struct {
	model.Model
	extra string
}

func (r *recorder) Call(_ context.Context, request model.Request) (model.Reply, error) {
	r.extra = string(request.ExtraBody)
	return model.Reply{}, nil
}

func TestAnExtraBodyGoesOnlyToTheRolesOwnProvider(t *testing.T) {
	t.Parallel()
	models := Models{
		Catalog:  provider.New(provider.Config{Custom: provider.Endpoint{URL: "http://127.0.0.1/v1"}}),
		Worker:   Role{Model: "small", Timeout: time.Minute, ExtraBody: `{"w":1}`},
		Reviewer: Role{Model: "ollama:large", Timeout: time.Minute, ExtraBody: `{"r":1}`},
	}
	for _, c := range []struct {
		stage          tasks.Stage
		provider, want string
	}{
		{tasks.StageGenerate, "", `{"w":1}`}, {tasks.StageGenerate, "ollama", ""},
		{tasks.StageReview, "ollama", `{"r":1}`}, {tasks.StageReview, "", ""},
	} {
		var got recorder
		_, err := models.Call(t.Context(), c.stage, provider.Target{Model: &got, Provider: c.provider}, model.Request{})
		if err != nil || got.extra != c.want {
			t.Errorf("%+v: got %q, %v", c, got.extra, err)
		}
	}
}
