package redraft_test

import (
	"context"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/scripted"
)

func script(_ context.Context, call scripted.Call) scripted.Reply {
	has := func(text string) bool { return strings.Contains(call.Prompt, text) }
	switch {
	case call.WantsVerdict && has("Hey."):
		return scripted.Verdict(false, "Too curt.")
	case call.WantsVerdict:
		return scripted.Verdict(true, "Fine.")
	case has("Too curt."):
		return scripted.Reply{Text: "Good morning!"}
	case has("stool") && has("want number"):
		return scripted.Reply{Text: `{"material": "oak", "weight_kg": 4.5}`}
	case has("stool"):
		return scripted.Reply{Text: `{"material": "oak", "weight_kg": "heavy"}`}
	case has("Greet"):
		return scripted.Reply{Text: "Hey."}
	case has("Translate") && has("Green"):
		return scripted.Reply{Text: "Verde"}
	case has("Which cache?") && has("Three replicas."):
		return scripted.Reply{Text: "A shared one."}
	}
	return scripted.Reply{Text: "Green"}
}

// scriptedConfig has scripted models and a store of its own, which last until done is called.
func scriptedConfig() (config redraft.Config, done func()) {
	models, err := scripted.Start(script)
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "redraft-example-")
	if err != nil {
		log.Fatal(err)
	}
	config = redraft.Config{
		DataDir: dir, BaseURL: models.URL, Worker: redraft.Role{Model: "small"}, Reviewer: redraft.Role{Model: "large"},
		Claude: redraft.Claude{Bin: filepath.Join(dir, "no-claude")}, Sandbox: "none", Logger: slog.New(slog.DiscardHandler),
	}
	return config, func() {
		models.Close()
		os.RemoveAll(dir)
	}
}

func scriptedClient() (client *redraft.Client, done func()) {
	config, stop := scriptedConfig()
	client, err := redraft.Open(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	return client, func() {
		client.Close()
		stop()
	}
}
