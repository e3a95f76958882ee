package openai

import (
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"regexp"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/redraft/redraft/internal/model"
)

// A format is a way to ask for JSON. Each is the fallback for the one before.
type format int

// A verdict starts at formatSchema, since strict mode refuses its optional property. A task's schema
// skips formatObject, since its root may be an array.
const (
	formatStrict format = iota - 1
	formatSchema
	formatObject
	formatPromptOnly
)

// maxRememberedSchemas bounds the memory of a process that serves for months.
const maxRememberedSchemas = 1024

var (
	namesSchema = regexp.MustCompile(`schema|grammar`)
	// namesStrictRule matches a refusal that the same schema may escape without strict mode.
	namesStrictRule = regexp.MustCompile(`strict|invalid[_ ](json[_ ])?schema|keyword|additional_?properties`)
)

func (d dialect) responseFormat(request model.Request) *goopenai.ChatCompletionResponseFormat {
	switch {
	case len(request.Schema) == 0 || d.format == formatPromptOnly:
		return nil
	case d.format == formatObject:
		return &goopenai.ChatCompletionResponseFormat{Type: goopenai.ChatCompletionResponseFormatTypeJSONObject}
	}
	schema := &goopenai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: request.Schema, Strict: d.format == formatStrict}
	if request.UserSchema {
		schema.Name = "output"
	}
	return &goopenai.ChatCompletionResponseFormat{Type: goopenai.ChatCompletionResponseFormatTypeJSONSchema, JSONSchema: schema}
}

// schemaFormat returns the format in which to ask first for a task's schema.
func (m *Model) schemaFormat(schema json.RawMessage) format {
	m.mu.Lock()
	known, refused := m.schemaFormats[sha256.Sum256(schema)]
	m.mu.Unlock()
	switch {
	case refused:
		return known
	case allowsStrict(schema):
		return formatStrict
	default:
		return formatSchema
	}
}

// rememberFormat keeps the format that got a reply. What is learned of a task's schema holds for that schema
// alone, so that it changes nothing for verdicts or for other tasks.
func (c *call) rememberFormat() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.request.UserSchema {
		c.Model.dialect.format = max(c.Model.dialect.format, c.dialect.format)
		return
	}
	if len(c.schemaFormats) >= maxRememberedSchemas {
		clear(c.schemaFormats)
	}
	c.schemaFormats[sha256.Sum256(c.request.Schema)] = c.dialect.format
}

// relaxSchema asks for less if a task's schema may be what the server refused, and reports whether it did.
// Servers word this in many ways, so a bad request with no other known cause counts too.
func (c *call) relaxSchema(p problem) bool {
	if !c.request.UserSchema || c.dialect.responseFormat(c.request) == nil {
		return false
	}
	named := namesFormat.MatchString(p.param+" "+p.text) || namesSchema.MatchString(p.text)
	switch p.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		if !p.mayRefuseParameter() || !named && (c.refusesAttachment(p) || tooLong.MatchString(p.text) || c.classify(p).Class != model.Fail) {
			return false
		}
	case http.StatusNotFound, http.StatusInternalServerError, http.StatusNotImplemented:
		if !named {
			return false
		}
	default:
		return false
	}
	if c.dialect.format == formatStrict && namesStrictRule.MatchString(p.param+" "+p.text) {
		c.dialect.format = formatSchema
	} else {
		c.dialect.format = formatPromptOnly
	}
	return true
}
