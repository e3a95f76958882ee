package openai

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestTheRequestCarriesKeyAndQuery(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, completion(r.URL.String()+" "+r.Header.Get("Authorization"), "stop").body)
	}))
	defer server.Close()
	reply, err := modelAt(t, Config{}, server.URL+"/v1?api-version=7").Call(t.Context(), model.Request{})
	if want := "/v1/chat/completions?api-version=7 Bearer " + testKey; err != nil || reply.Text != want {
		t.Errorf("got %q, %v, want %q", reply.Text, err, want)
	}
}

func TestRedirectsStayOnTheServer(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was called") }))
	defer other.Close()
	redirecting := func(target string) *Model {
		return serveHTTP(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); r.URL.Path == "/moved" {
				fmt.Fprint(w, completion(string(body), "stop").body)
				return
			}
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
		})
	}

	_, err := redirecting(other.URL).Call(t.Context(), model.Request{})
	if got := classified(t, err); got.Class != model.Stop || !strings.Contains(got.Message, other.URL) {
		t.Errorf("to another server: got %+v", got)
	}
	reply, err := redirecting("/moved").Call(t.Context(), model.Request{MaxTokens: 7})
	if err != nil || !strings.Contains(reply.Text, `"max_tokens":7`) {
		t.Errorf("on the same server: got %q, %v", reply.Text, err)
	}
}

func TestBrokenConnectionsAreRetried(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.HandlerFunc{
		"before the reply": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"inside the body": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "9999")
			fmt.Fprint(w, completion("done", "stop").body)
		},
	} {
		_, err := serveHTTP(t, Config{}, handler).Call(t.Context(), model.Request{})
		if got := classified(t, err); got.Class != model.Retry || got.Answered || !got.BrokeOff || !strings.Contains(got.Message, "THE_URL") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFaultsOfTLSNeedAPerson(t *testing.T) {
	t.Parallel()
	secure, plain := httptest.NewUnstartedServer(nil), httptest.NewServer(nil)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	defer plain.Close()
	for _, address := range []string{secure.URL, strings.Replace(plain.URL, "http", "https", 1)} {
		_, err := modelAt(t, Config{}, address+"?key=hush").Call(t.Context(), model.Request{})
		if got := classified(t, err); got.Code != tasks.ReasonSetup || strings.Contains(got.Message, "hush") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestTheContextEndsACall(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	m := serveHTTP(t, Config{}, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	if _, err := m.Call(ctx, model.Request{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	ctx, cancel2 := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel2()
	if _, err := m.Call(ctx, model.Request{}); classified(t, err).Class != model.Retry || !strings.Contains(err.Error(), "_TIMEOUT") {
		t.Errorf("timed out: got %v", err)
	}
}

func TestConnectionsAreKept(t *testing.T) {
	t.Parallel()
	const calls = 120 // More than net/http keeps by default, for one host or for all.
	var arrived sync.WaitGroup
	var clients sync.Map
	m := serveHTTP(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		clients.Store(r.RemoteAddr, true)
		arrived.Done()
		arrived.Wait()
		fmt.Fprint(w, completion("done", "stop").body)
	})
	for range 2 {
		arrived.Add(calls)
		var done sync.WaitGroup
		for range calls {
			done.Go(func() {
				if _, err := m.Call(t.Context(), model.Request{}); err != nil {
					t.Error(err)
				}
			})
		}
		done.Wait()
	}
	opened := 0
	for range clients.Range {
		opened++
	}
	if opened != calls {
		t.Errorf("opened %d connections for two rounds of %d calls", opened, calls)
	}
}

func TestInspect(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reply canned
		fault bool
		says  string
	}{
		{canned{body: `{"data":[{"id":"small:latest"}]}`}, false, "offers small"},
		{canned{body: `{"data":[{"id":"large"}]}`}, false, "does not list small"},
		{canned{status: 404}, false, "no list"},
		{canned{status: 403}, false, "no list"},
		{canned{body: "<html>"}, false, "no list"},
		{canned{status: 401}, true, "THE_KEY"},
		{canned{status: 503}, true, "503. Check that the server is up"},
		{canned{body: "OK"}, true, "retired"},
	} {
		found, err := always(t, c.reply).Inspect(t.Context())
		if (err != nil) != c.fault || !strings.Contains(fmt.Sprint(found, err), c.says) {
			t.Errorf("%+v: got %+v, %v", c.reply, found, err)
		}
	}
}

// BenchmarkCall includes the loopback server's share of the time and the allocations.
func BenchmarkCall(b *testing.B) {
	body := []byte(completion(strings.Repeat("A line of a draft.\n", 100), "stop").body)
	m := serveHTTP(b, Config{}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = w.Write(body)
	})
	request := model.Request{Prompt: strings.Repeat("A line of a task.\n", 100)}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := m.Call(b.Context(), request); err != nil {
			b.Fatal(err)
		}
	}
}
