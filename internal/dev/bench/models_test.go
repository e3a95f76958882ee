package main

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestModelsCountConnections(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reuse bool
		want  int
	}{{true, 1}, {false, 5}} {
		m, err := startModels(script{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(m.Close)
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: !c.reuse, MaxConnsPerHost: 1}}
		for range 5 {
			response, err := client.Post(m.URL+"/chat/completions", "application/json", strings.NewReader("{}"))
			if err != nil {
				t.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, response.Body) // Only a connection that was read out is reused.
			response.Body.Close()
		}
		if seen := m.traffic(); seen.calls != 5 || seen.connections != c.want {
			t.Errorf("reuse %v: %d calls on %d connections, want 5 on %d", c.reuse, seen.calls, seen.connections, c.want)
		}
	}
}

func TestDraftsDifferAndKeepTheirSize(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for n := range 2000 {
		text := draft(n)
		if len(text) != draftBytes || seen[text] {
			t.Fatalf("draft %d has %d bytes; repeated: %v", n, len(text), seen[text])
		}
		seen[text] = true
	}
}
