package openai

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/redraft/redraft/internal/model"
)

const (
	// maxBody holds a reply of MaxReplyBytes with every byte escaped, beside the model's reasoning.
	maxBody      = 8 * model.MaxReplyBytes
	maxErrorBody = 64 << 10
	maxRedirects = 5
)

// NewHTTPClient returns a client for any number of models to share. It keeps a connection open for
// each of thousands of concurrent calls, and has no time-out but that of each call's context.
func NewHTTPClient() *http.Client {
	return &http.Client{
		CheckRedirect: stayOnServer,
		Transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
			TLSHandshakeTimeout:    30 * time.Second,
			ForceAttemptHTTP2:      true,
			MaxIdleConnsPerHost:    4096,
			IdleConnTimeout:        90 * time.Second,
			ReadBufferSize:         2 << 10,
			WriteBufferSize:        2 << 10,
			MaxResponseHeaderBytes: 1 << 20,
			// Many calls share one HTTP/2 connection; pings keep a dead one from holding them all.
			HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
		},
	}
}

// stayOnServer follows a redirect only where neither the key nor the prompt can reach another party.
func stayOnServer(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method ||
		next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// An exchange is go-openai's HTTPDoer for one request. It adds the parameters that the library
// would drop or refuse, and keeps the raw reply, most of which the library's errors lose.
type exchange struct {
	config *Config
	// extra is a JSON object whose members are added to the request's.
	extra []byte
	// marked, if set, are sent in place of the library's messages, which cannot hold a cache breakpoint.
	marked []partedMessage
	// texts are the contents of the request's messages, which an error may quote.
	texts []string

	// status stays zero unless a reply was read.
	status     int
	header     http.Header
	body       []byte
	overflowed bool
	// brokeOff marks a request that the server took, and whose reply could not be read.
	brokeOff bool
}

func (e *exchange) succeeded() bool { return e.status/100 == 2 }

// cutShort reports a success whose JSON stops before its end. Some gateways send spaces while they
// wait for the model, so a body of spaces alone counts too.
func (e *exchange) cutShort() bool {
	if !e.succeeded() || len(e.body) == 0 {
		return false
	}
	err := json.NewDecoder(bytes.NewReader(e.body)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

// Do implements go-openai's HTTPDoer.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	request.URL.RawQuery = e.config.URL.RawQuery
	if e.marked != nil {
		if err := replaceMessages(request, e.marked); err != nil {
			return nil, err
		}
	}
	if len(e.extra) > len("{}") {
		if err := addMembers(request, e.extra); err != nil {
			return nil, err
		}
	}
	var progress progress
	response, err := e.config.HTTP.Do(request.WithContext(progress.trace(request.Context())))
	if err != nil {
		e.brokeOff = request.Context().Err() == nil && progress.delivered(err)
		return nil, err
	}
	if err := e.capture(response); err != nil {
		e.brokeOff = true
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(e.body))
	return response, nil
}

func (e *exchange) capture(response *http.Response) error {
	defer response.Body.Close()
	succeeded := response.StatusCode/100 == 2
	limit := int64(maxErrorBody)
	if succeeded {
		limit = maxBody
	}
	var body bytes.Buffer
	body.Grow(int(min(max(response.ContentLength, 0), limit)) + bytes.MinRead)
	// The status of a failure says enough even if its body breaks off.
	if _, err := body.ReadFrom(io.LimitReader(response.Body, limit+1)); err != nil && succeeded {
		return err
	}
	e.status, e.header = response.StatusCode, response.Header
	if e.overflowed = succeeded && int64(body.Len()) > limit; !e.overflowed {
		e.body = body.Bytes()
	}
	return nil
}

// addMembers merges a JSON object into the one that is the request's body.
func addMembers(request *http.Request, object []byte) error {
	body := make([]byte, request.ContentLength, int(request.ContentLength)+len(object))
	if _, err := io.ReadFull(request.Body, body); err != nil {
		return err
	}
	body = append(body[:bytes.LastIndexByte(body, '}')], ',')
	setBody(request, append(body, object[1:]...))
	return nil
}

func replaceMessages(request *http.Request, messages []partedMessage) error {
	var members map[string]json.RawMessage
	if err := json.NewDecoder(request.Body).Decode(&members); err != nil {
		return err
	}
	members["messages"], _ = json.Marshal(messages) // They hold only strings.
	body, err := json.Marshal(members)
	setBody(request, body)
	return err
}

func setBody(request *http.Request, body []byte) {
	request.ContentLength = int64(len(body))
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
}
