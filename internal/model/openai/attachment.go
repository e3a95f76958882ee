package openai

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/redraft/redraft/internal/model"
)

// geminiHost takes a PDF as an image_url, and not as a file.
const geminiHost = "generativelanguage.googleapis.com"

// A partedMessage has its content as a list, which can hold attachments and end a cached prefix.
type partedMessage struct {
	Role    string `json:"role"`
	Content []part `json:"content"`
}

type part struct {
	Type       string    `json:"type"`
	Text       string    `json:"text,omitempty"`
	Image      imagePart `json:"image_url,omitzero"`
	File       filePart  `json:"file,omitzero"`
	Breakpoint cacheMode `json:"prompt_cache_breakpoint,omitzero"`
}

type imagePart struct {
	URL string `json:"url"`
}

type filePart struct {
	Name string `json:"filename"`
	Data string `json:"file_data"`
}

// parts returns the messages as lists of parts, or nil if plain text says it all.
func (c *call) parts(messages []goopenai.ChatCompletionMessage) []partedMessage {
	marks := c.dialect.marksCache(c.request)
	if !marks && len(c.request.Attachments) == 0 {
		return nil
	}
	var parted []partedMessage
	for _, message := range messages {
		parted = append(parted, partedMessage{message.Role, []part{{Type: "text", Text: message.Content}}})
	}
	if marks {
		markCache(c.request, parted)
	}
	user := &parted[len(parted)-1]
	for _, attachment := range c.request.Attachments {
		user.Content = append(user.Content, c.attach(attachment))
	}
	return parted
}

func (m *Model) attach(attachment model.Attachment) part {
	dataURL := "data:" + attachment.MediaType + ";base64," + model.Placeholder
	if attachment.IsPDF() && m.config.URL.Hostname() != geminiHost {
		return part{Type: "file", File: filePart{attachment.Name, dataURL}}
	}
	return part{Type: "image_url", Image: imagePart{dataURL}}
}

var (
	namesAttachment = regexp.MustCompile(`image|\bvision|multi-?modal|modalit|mmproj|pdf|\bfiles?\b|file_data|media[_ ]type|mime|text[- ]only|` +
		`content(\[\d*\]|\.\d+)?[._ ]type|content.{0,40}(must|should) be a (valid )?string|invalid message format`)
	unreadable = regexp.MustCompile(`missing data required|mmproj|(failed|unable) to (load|decode|process) (the )?(image|inputs)|unknown format|invalid`)
)

// checkAttachments fails a call that the server is known not to take.
func (c *call) checkAttachments(ctx context.Context) error {
	switch {
	case !c.config.Ollama || len(c.request.Attachments) == 0:
		return nil
	case slices.ContainsFunc(c.request.Attachments, model.Attachment.IsPDF):
		return c.cannotSee("Ollama takes no PDF")
	case c.ollamaLacksVision(ctx):
		return c.cannotSee("Ollama lists it without vision")
	default:
		return nil
	}
}

// refusesAttachment reports whether the server blames an attachment. llama.cpp and Ollama say so with a 500
// and OpenRouter with a 404, which must not pass for an outage or an unknown model.
func (c *call) refusesAttachment(p problem) bool {
	name := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.ToLower(c.config.Model)) + `(\W|$)`)
	text := name.ReplaceAllString(p.text, " ") // A model's name may hold "vision".
	if len(c.request.Attachments) == 0 || !namesAttachment.MatchString(text) {
		return false
	}
	switch p.status {
	case http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return !filtered.MatchString(text) && !tooLong.MatchString(text) && !noCredit.MatchString(text) && !badSample.MatchString(text)
	case http.StatusNotFound, http.StatusInternalServerError, http.StatusNotImplemented:
		return unsupported.MatchString(text) || noRoute.MatchString(text) || unreadable.MatchString(text)
	default:
		return false
	}
}

// cannotSee fails this job alone, since jobs without attachments can still use the model.
func (c *call) cannotSee(cause string) *model.Error {
	return &model.Error{Class: model.Fail, Message: fmt.Sprintf(
		"the model %s cannot see %s (%s). Name a model that takes such files in WORKER_MODEL, REVIEWER_MODEL or the task, or remove the attachment",
		c.config.Model, c.request.AttachmentNames(), cause)}
}
