package openai

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

var (
	photo   = model.Attachment{Name: "photo.png", MediaType: "image/png", Data: bytes.Repeat([]byte("a pixel"), 10_000)}
	leaflet = model.Attachment{Name: "leaflet.pdf", MediaType: "application/pdf", Data: []byte("%PDF")}
)

func showing(attachments ...model.Attachment) model.Request {
	return model.Request{Prompt: "Describe it.", Attachments: attachments}
}

func TestAttachmentsFollowTheCacheMarkInEveryRequest(t *testing.T) {
	m := serve(t, Config{Model: "gpt-6-luna"}, func(request sent) canned {
		if request["temperature"] != nil {
			return failure(400, "", "temperature is not supported")
		}
		return completion("ok", "stop")
	})
	request := sharedGuide
	request.Temperature, request.Attachments = new(0.5), []model.Attachment{photo, leaflet}
	if reply, err := m.Call(t.Context(), request); err != nil || reply.Tokens.Input > 5000 || len(m.requests()) != 2 {
		t.Fatalf("got %+v, %v", reply, err)
	}
	want := `"explicit"}},{"type":"text","text":"Task"},` +
		`{"type":"image_url","image_url":{"url":"data:image/png;base64,` + base64.StdEncoding.EncodeToString(photo.Data) + `"}},` +
		`{"type":"file","file":{"filename":"leaflet.pdf","file_data":"data:application/pdf;base64,JVBERg=="}}]}]`
	for i, got := range m.requests() {
		if !strings.HasSuffix(string(got["messages"]), want) {
			t.Errorf("request %d does not end with the mark, the task and the attachments", i)
		}
	}
}

func TestGeminiTakesAPDFAsAnImage(t *testing.T) {
	if got := modelAt(t, Config{}, "https://"+geminiHost).attach(leaflet); !strings.HasPrefix(got.Image.URL, "data:application/pdf;") {
		t.Errorf("got %+v", got)
	}
}

func TestAModelThatCannotSeeFailsTheJob(t *testing.T) {
	for _, refusal := range []canned{
		failure(400, "", "Invalid content type. image_url is only supported by certain models."),
		failure(400, "", "messages[0].content must be a string"),
		failure(400, "", "unsupported content[].type"),
		failure(404, "", "No endpoints found that support image input"),
		failure(500, "", "image input is not supported - hint: you may need to provide the mmproj"),
		failure(500, "", "this model is missing data required for image input"),
		failure(413, "", "Request too large"),
	} {
		m := always(t, refusal)
		request := drafting(closed(`{"type":"string"}`))
		request.Attachments = []model.Attachment{photo}
		_, err := m.Call(t.Context(), request)
		if got := classified(t, err); got.Class != model.Fail || !strings.Contains(got.Message, photo.Name) || len(m.requests()) != 1 {
			t.Errorf("%s: got %+v after %d requests", refusal.body, got, len(m.requests()))
		}
	}
}

func TestOtherFailuresAreNotBlamedOnAttachments(t *testing.T) {
	for want, refusal := range map[model.Class]canned{
		model.Stop:  failure(400, "", "The model llama-vision does not exist"),
		model.Wait:  failure(429, "", "Rate limit reached for images per minute"),
		model.Retry: failure(500, "", "The image service is restarting"),
	} {
		_, err := serve(t, Config{Model: "llama-vision"}, func(sent) canned { return refusal }).Call(t.Context(), showing(photo))
		if got := classified(t, err); got.Class != want {
			t.Errorf("%s: got %+v", refusal.body, got)
		}
	}
}

func TestOllamaIsAskedWhatAModelSees(t *testing.T) {
	for _, c := range []struct {
		shown      string
		attachment model.Attachment
		refused    bool
	}{
		{`{"capabilities":["completion","vision"]}`, photo, false},
		{`{"capabilities":["completion","vision"]}`, leaflet, true},
		{`{"capabilities":["completion"]}`, photo, true},
		{`{}`, photo, false},
	} {
		m := serveHTTP(t, Config{Ollama: true}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/show" {
				fmt.Fprint(w, c.shown)
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			fmt.Fprint(w, completion("ok", "stop").body)
		})
		if _, err := m.Call(t.Context(), showing(c.attachment)); (err != nil) != c.refused {
			t.Errorf("%s with %s: got %v", c.shown, c.attachment.Name, err)
		}
	}
}

func BenchmarkCallWithAPhoto(b *testing.B) {
	m := serveHTTP(b, Config{}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, completion("ok", "stop").body)
	})
	request := showing(model.Attachment{MediaType: "image/jpeg", Data: make([]byte, 2<<20)})
	b.ReportAllocs()
	for b.Loop() {
		if _, err := m.Call(b.Context(), request); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAnUncountedPDFIsEstimatedByItsPages(t *testing.T) {
	book := model.Attachment{Name: "book.pdf", MediaType: "application/pdf", Data: bytes.Repeat([]byte("<</Type /Page>>"), 50)}
	m := always(t, completion("ok", "stop"))
	if reply, err := m.Call(t.Context(), showing(book)); err != nil || reply.Tokens.Input < 100_000 {
		t.Errorf("got %+v, %v", reply, err)
	}
}
