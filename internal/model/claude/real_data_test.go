package claude

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/model"
)

var leaflet = model.Attachment{Name: "leaflet.pdf", MediaType: "application/pdf", Data: []byte("%PDF-1.4\n%%EOF\n")}

func refuse(w http.ResponseWriter, message string) {
	w.WriteHeader(http.StatusBadRequest)
	fmt.Fprintf(w, `{"type":"error","error":{"type":"invalid_request_error","message":%q}}`, message)
}

func TestRealCLISendsAttachments(t *testing.T) {
	t.Parallel()
	var icon, photo bytes.Buffer
	testenv.Must(t, png.Encode(&icon, image.NewGray(image.Rect(0, 0, 8, 8))))
	testenv.Must(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 4000, 300)), nil)) // The CLI scales it down.
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) { stream(w, n, `{"approved":true}`, "tool_use") })
	reply, err := cli.Call(t.Context(), model.Request{
		Prompt: "The guide.The job.", Shared: len("The guide."), Cache: true, Schema: verdictSchema,
		Attachments: []model.Attachment{
			{Name: "icon.png", MediaType: "image/png", Data: icon.Bytes()}, {Name: "photo.jpg", MediaType: "image/jpeg", Data: photo.Bytes()}, leaflet,
		},
	})
	if err != nil || reply.Text != `{"approved":true}` {
		t.Fatalf("got %+v, %v", reply, err)
	}
	_, own, _ := strings.Cut(cli.received()[0], "cache_control")
	for _, want := range []string{base64.StdEncoding.EncodeToString(icon.Bytes()), "image/jpeg", `"document"`, base64.StdEncoding.EncodeToString(leaflet.Data)} {
		if !strings.Contains(own, want) {
			t.Errorf("after the cache mark, the request lacks %.30s", want)
		}
	}
}

func TestRealCLIGivesNoVerdictWithoutAnAttachment(t *testing.T) {
	t.Parallel()
	broken := model.Attachment{Name: "broken.png", MediaType: "image/png", Data: []byte("\x89PNG\r\n\x1a\nnot a picture")}
	for _, attachment := range []model.Attachment{broken, leaflet} {
		cli := startRealCLI(t, func(w http.ResponseWriter, n int) {
			if attachment.IsPDF() && n == 1 {
				refuse(w, "messages.0.content.1.pdf.source.base64.data: The PDF specified was not valid.")
				return
			}
			stream(w, n, `{"approved":true}`, "tool_use")
		})
		reply, err := cli.Call(t.Context(), model.Request{Prompt: "Judge.", Schema: verdictSchema, Attachments: []model.Attachment{attachment}})
		if got := classified(t, err); got.Class != model.Fail || !strings.Contains(got.Message, attachment.Name) || reply.Text != "" {
			t.Errorf("%s: got %+v, %+v", attachment.Name, reply, got)
		}
	}
}

func TestRealCLIReportsCutOutput(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) {
		whole := httptest.NewRecorder()
		stream(whole, n, `{"n":1`, "tool_use")
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, strings.Replace(whole.Body.String(), `"stop_reason":"tool_use"`, `"stop_reason":"max_tokens"`, 1))
	})
	reply, err := cli.Call(t.Context(), model.Request{Prompt: "Write.", Schema: json.RawMessage(`{"type":"object"}`), UserSchema: true})
	if err != nil || !reply.Truncated || reply.Text != `{"n":1` {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestRealCLIDraftsToASchema(t *testing.T) {
	t.Parallel()
	const (
		object = `"type":"object","properties":{"n":{"type":"number"}}`
		draft  = `"$schema":"https://json-schema.org/draft/2020-12/schema"`
		digits = `{"n":12345678901234567890123,"price":1.10}`
	)
	for name, c := range map[string]struct {
		schema, answer string
		prose, refused bool
		withTool       bool
	}{
		"a reply that fits":         {schema: `{` + object + `}`, answer: digits, withTool: true},
		"a reply that does not fit": {schema: `{` + object + `}`, answer: `{"n":"heavy"}`, withTool: true},
		"prose":                     {schema: `{` + object + `}`, answer: "It is oak.", prose: true, withTool: true},
		"a root array":              {schema: `{"type":"array"}`, answer: `[1.10]`},
		"a large schema":            {schema: `{` + object + `,"title":"` + strings.Repeat("x", 200_000) + `"}`, answer: digits},
		"a draft the CLI lacks":     {schema: `{` + draft + `,` + object + `}`, answer: digits, withTool: true},
		"a draft named last":        {schema: `{` + object + `,` + draft + `}`, answer: digits, withTool: true},
		"a schema the CLI refuses":  {schema: `{` + object + `,"minimum":0,"exclusiveMinimum":true}`, answer: digits},
		"a schema the API refuses":  {schema: `{` + object + `}`, answer: digits, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var cli *realCLI
			cli = startRealCLI(t, func(w http.ResponseWriter, n int) {
				switch {
				case c.refused && strings.Contains(cli.received()[n-1], outputTool):
					refuse(w, "tools.0.custom.input_schema: JSON schema is invalid")
				case c.withTool && !c.prose:
					stream(w, n, c.answer, "tool_use")
				default:
					stream(w, n, c.answer, "end_turn")
				}
			})
			reply, err := cli.Call(t.Context(), model.Request{Prompt: "Write.", Schema: json.RawMessage(c.schema), UserSchema: true})
			if err != nil || reply.Text != c.answer || reply.Truncated || reply.Tokens.Output != 50 {
				t.Fatalf("got %+v, %v", reply, err)
			}
			sent := cli.received()
			if !c.refused && len(sent) != 1 {
				t.Errorf("it paid for %d requests", len(sent))
			}
			if got := strings.Contains(sent[len(sent)-1], outputTool); got != c.withTool {
				t.Errorf("the last request has the tool: %t", got)
			}
		})
	}
}
