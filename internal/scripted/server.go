// Package scripted stands in for the models: an OpenAI-compatible server on loopback, and a claude
// program, whose replies come from a function. The demo, the benchmarks and the tests use it.
package scripted

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/redraft/redraft/tasks"
)

// A Call is one request to a scripted model.
type Call struct {
	Model, System, Prompt string
	// WantsVerdict marks a request for a review.
	WantsVerdict bool
	// Schema is a task's output schema, if the provider was asked for it.
	Schema json.RawMessage
	// Attachments are the images and PDFs of the request, in order.
	Attachments []Attachment
	// Claude marks a call that came through [ClaudeMain].
	Claude bool
	Header http.Header
}

// A Reply is a scripted answer. The zero Reply is a successful, empty one.
type Reply struct {
	// Text is the model's answer or, with a Status of 400 or more, the error's message.
	Text   string
	Status int
	Header http.Header
	// Body, if set, is sent as it is instead of a completion.
	Body string
	// Finish is the finish reason, such as "length". Empty means "stop".
	Finish string
	// InputTokens and OutputTokens are estimated from the text when they are zero.
	InputTokens, OutputTokens int64
}

// Verdict returns a reviewer's reply.
func Verdict(approved bool, feedback string) Reply {
	text, _ := json.Marshal(tasks.Verdict{Approved: approved, Feedback: feedback}) // It always marshals.
	return Reply{Text: string(text)}
}

// A Server serves a script until it is closed.
type Server struct {
	// URL is the base URL, as REDRAFT_BASE_URL takes it.
	URL string

	script func(context.Context, Call) Reply
	http   *http.Server
	done   chan struct{}
}

// Start serves on a free loopback port. Calls to script are concurrent; the context of each ends
// when its client goes away or the server is closed.
func Start(script func(context.Context, Call) Reply) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String() + "/v1", script: script, done: make(chan struct{})}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	go func() {
		defer close(s.done)
		_ = s.http.Serve(listener) // It ends only with Close.
	}()
	return s, nil
}

// Close drops every connection, including those of calls in flight.
func (s *Server) Close() {
	s.http.Close()
	<-s.done
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/chat/completions") {
		http.NotFound(w, r)
		return
	}
	// The server notices a client that has gone only once the body is read to its end.
	var request chatRequest
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		write(w, Call{}, Reply{Status: http.StatusBadRequest, Text: err.Error()})
		return
	}
	call := request.call(r.Header)
	write(w, call, s.script(r.Context(), call))
}

func write(w http.ResponseWriter, call Call, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	// A write fails only if the client has gone.
	if reply.Body != "" {
		_, _ = io.WriteString(w, reply.Body)
	} else {
		_ = json.NewEncoder(w).Encode(responseTo(call, reply))
	}
}
