package redraft_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

const leaflet = "%PDF-1.4\n1 0 obj <</Type /Page>> endobj\n%%EOF\n"

func leafletTask(t *testing.T) tasks.Spec {
	t.Helper()
	path := filepath.Join(t.TempDir(), "leaflet")
	testenv.Must(t, os.WriteFile(path, []byte(leaflet), 0o600))
	return tasks.Spec{Task: "Name its colour.", Attachments: []string{path}}
}

func TestAnAttachmentIsReadFromTheStore(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, client *redraft.Client) {
		task := leafletTask(t)
		batch, err := client.Enqueue(t.Context(), tasks.Submission{Steps: []tasks.Spec{{Task: "First."}, task}})
		testenv.Must(t, errors.Join(err, os.Remove(task.Attachments[0])))
		got, err := client.Attachment(t.Context(), batch.ID+".2", 0)
		if err != nil || got.Name != task.Attachments[0] || got.MediaType != "application/pdf" || string(got.Data) != leaflet {
			t.Errorf("got %+v and %v", got, err)
		}
		if _, err := client.Attachment(t.Context(), batch.ID+".1", 0); !errors.Is(err, redraft.ErrNotFound) {
			t.Errorf("a job without attachments gave %v", err)
		}
	})
}

func TestADirectReviewSendsTheAttachments(t *testing.T) {
	models, err := scripted.Start(func(_ context.Context, call scripted.Call) scripted.Reply {
		return scripted.Verdict(len(call.Attachments) == 1 && string(call.Attachments[0].Data) == leaflet, "As shown.")
	})
	testenv.Must(t, err)
	defer models.Close()
	config, done := scriptedConfig()
	defer done()
	config.BaseURL = models.URL
	client, err := redraft.Open(t.Context(), config)
	testenv.Must(t, err)
	defer client.Close()
	if verdict, err := client.Review(t.Context(), leafletTask(t), "Green"); err != nil || !verdict.Approved {
		t.Errorf("got %+v and %v", verdict, err)
	}
}

func TestTheForecastAllowsForAttachments(t *testing.T) {
	config, done := scriptedConfig()
	defer done()
	config.Worker.Model, config.Reviewer.Model = "gpt-6-luna", "gpt-6.1-sol"
	client, err := redraft.Open(t.Context(), config)
	testenv.Must(t, err)
	defer client.Close()
	cost := func(task tasks.Spec) float64 {
		preview, err := client.Preview(tasks.Submission{Tasks: []tasks.Spec{task}})
		if err != nil || preview.Forecast.CostUSD == nil {
			t.Fatalf("got %+v and %v", preview, err)
		}
		return *preview.Forecast.CostUSD
	}
	task := leafletTask(t)
	if with, without := cost(task), cost(tasks.Spec{Task: task.Task}); with <= without {
		t.Errorf("a page makes $%f of $%f", with, without)
	}
}
