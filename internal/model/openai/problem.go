package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/model/echo"
)

// A problem is a reply that holds no completion, whichever shape its server gave it.
type problem struct {
	// status is the HTTP status, or the code of an error that came inside a success.
	status int
	header http.Header
	// body has none of the model's own text.
	body []byte
	// message is the server's own words, which may hold a key.
	message string
	// param is the parameter that the server blames.
	param string
	// codes are the server's structured codes, in lower case.
	codes string
	// text is the message and the codes, and maskedBody is the body. Both are for matching: they are
	// in lower case, and lack what the server quoted from the request.
	text, maskedBody string
}

// errorFields are those that servers put in an error, or beside it.
type errorFields struct {
	Message  anyText `json:"message"`
	Detail   anyText `json:"detail"`
	Code     anyText `json:"code"`
	Type     anyText `json:"type"`
	Status   anyText `json:"status"`
	Param    anyText `json:"param"`
	Metadata struct {
		// Raw is the upstream provider's error, at OpenRouter.
		Raw    anyText `json:"raw"`
		Reason anyText `json:"reason"`
	} `json:"metadata"`
}

// anyText is a string, or the JSON of any other value: a code may be "429", 429 or null.
type anyText string

func (t *anyText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = anyText(data)
	}
	return nil
}

func parseProblem(e *exchange) problem {
	fields := findError(e.body)
	p := problem{status: e.status, header: e.header, body: e.body, param: strings.ToLower(string(fields.Param))}
	p.message = strings.TrimSpace(string(cmp.Or(fields.Message, fields.Detail) + " " + fields.Metadata.Raw))
	if before, _, found := bytes.Cut(e.body, []byte(`"choices"`)); found && e.succeeded() {
		// The rest of the body may be part of a draft, which must not be read as a wait time or reach a log.
		p.body = slices.Concat(bytes.TrimRight(before, "{, \r\n\t"), []byte(p.message))
	}
	if p.message == "" {
		p.message = string(bytes.TrimSpace(p.body[:min(len(p.body), maxErrorBody)]))
	}
	codes := []string{string(fields.Code), string(fields.Type), string(fields.Status), string(fields.Metadata.Reason)}
	p.codes = strings.ToLower(strings.Join(codes, " "))
	echoes := echo.NewFilter(e.texts...)
	p.text, p.maskedBody = echoes.Mask(p.message)+" "+p.codes, echoes.Mask(string(p.body))

	if e.succeeded() {
		if code, err := strconv.Atoi(string(fields.Code)); err == nil && code >= 400 && code < 600 {
			p.status = code
		} else if fields == (errorFields{}) {
			p.text = "" // The body may be any page, whose words say nothing of the cause.
		}
	}
	return p
}

func holdsError(body []byte) bool {
	return bytes.Contains(body, []byte(`"error"`)) && findError(body).Message != ""
}

// findError reads what it can. A body that is not JSON gives no fields.
func findError(body []byte) errorFields {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0] // Gemini wraps its errors in an array.
	}
	var envelope struct {
		errorFields
		Error   json.RawMessage `json:"error"`
		Choices []struct {
			Error json.RawMessage `json:"error"`
		} `json:"choices"`
	}
	_ = json.Unmarshal(body, &envelope)
	if len(envelope.Error) == 0 && len(envelope.Choices) > 0 {
		envelope.Error = envelope.Choices[0].Error
	}
	fields := envelope.errorFields
	switch {
	case bytes.HasPrefix(envelope.Error, []byte("{")):
		_ = json.Unmarshal(envelope.Error, &fields)
	case fields.Message == "":
		_ = json.Unmarshal(envelope.Error, &fields.Message)
	}
	return fields
}
