package loop

import (
	"fmt"
	"strings"
)

// Texts holds some of a batch's long texts by key: inputs, context files, replies and feedback.
// Each is stored once and never changes, so a copy is as good as the record.
type Texts map[string]string

const (
	contextPrefix    = "context/"
	attachmentPrefix = "attachment/"
)

// IsShared reports whether a key names a text that was submitted for many jobs to read.
func IsShared(key string) bool {
	return strings.HasPrefix(key, contextPrefix) || strings.HasPrefix(key, attachmentPrefix)
}

// ContextKey names the text of a context file.
func ContextKey(path string) string { return contextPrefix + path }

// AttachmentKey names the text that says which blob holds an attachment.
func AttachmentKey(name string) string { return attachmentPrefix + name }

// Add takes in a new text of job n and returns a reference to it. The text must be valid UTF-8.
func (t Texts) Add(n, attempt int, kind, text string) Text {
	if text == "" {
		return Text{}
	}
	// The key follows from the text, so a job that is worked on again after lost writes never reuses one.
	key := fmt.Sprintf("%s/%d/%d/%.10s", kind, n, attempt, Digest(text))
	t[key] = text
	return Text{Key: key, To: len(text)}
}

// AddReply takes in a reply and its draft. A draft that is part of the reply is not stored again.
func (t Texts) AddReply(n, attempt int, reply, draft string) (replyText, draftText Text) {
	replyText = t.Add(n, attempt, "reply", reply)
	if from := strings.Index(reply, draft); from >= 0 && draft != "" {
		return replyText, Text{Key: replyText.Key, From: from, To: from + len(draft)}
	}
	return replyText, t.Add(n, attempt, "draft", draft)
}

// Of returns the text that ref refers to, which must have been fetched.
func (t Texts) Of(ref Text) string { return t[ref.Key][ref.From:ref.To] }
