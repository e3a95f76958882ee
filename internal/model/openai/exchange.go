package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	goopenai "github.com/sashabaranov/go-openai"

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
	// parameters is a JSON object whose members are added to the request's. The user's extra ones go over both.
	parameters []byte
	extra      members
	// wantsStream marks a request that asks for a stream.
	wantsStream bool
	// parted, if set, are sent in place of the library's messages, which cannot hold a cache breakpoint or a PDF.
	parted []partedMessage
	// attachments fill the placeholders in parted.
	attachments []model.Attachment
	// texts are the contents of the request's messages, which an error may quote.
	texts []string

	// status stays zero unless a reply was read.
	status     int
	header     http.Header
	body       []byte
	overflowed bool
	// brokeOff marks a request that the server took, and whose reply could not be read.
	brokeOff bool
	// streamed marks a body that was put together from a stream.
	streamed bool

	// completion and err are what the library made of the reply.
	completion goopenai.ChatCompletionResponse
	err        error
	took       time.Duration
}

func (e *exchange) completed() bool { return e.succeeded() && decoded(e.completion, e.err) }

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
	for name, value := range e.config.Headers {
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	// llama.cpp drops the connection after a stream without notice, which would break the next request on it.
	request.Close = e.wantsStream
	if err := e.editBody(request); err != nil {
		return nil, err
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
	reader := bufio.NewReader(response.Body)
	start, err := reader.Peek(len("data:"))
	if err != nil && !errors.Is(err, io.EOF) && succeeded {
		return err
	}
	if e.streamed = succeeded && isStream(response.Header, start); e.streamed {
		return e.captureStream(response, reader)
	}
	var body bytes.Buffer
	body.Grow(int(min(max(response.ContentLength, 0), limit)) + bytes.MinRead)
	// The status of a failure says enough even if its body breaks off.
	if _, err := body.ReadFrom(io.LimitReader(reader, limit+1)); err != nil && succeeded {
		return err
	}
	e.status, e.header = response.StatusCode, response.Header
	if e.overflowed = succeeded && int64(body.Len()) > limit; !e.overflowed {
		e.body = body.Bytes()
	}
	return nil
}

func (e *exchange) captureStream(response *http.Response, events io.Reader) error {
	body, err := readStream(events)
	if e.overflowed = errors.Is(err, errStreamTooLarge); err != nil && !e.overflowed {
		return err
	}
	e.status, e.header, e.body = response.StatusCode, response.Header, body
	return nil
}
