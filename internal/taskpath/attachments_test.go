package taskpath

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/tasks"
)

func TestAttachmentsAsCellsNameThem(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "photos"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.png", ".b.png"} {
		if err := os.WriteFile(filepath.Join(dir, "photos", name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ entry, value, want, problem string }{
		{entry: "{{photo}}", value: " photos\\a.png\u00a0", want: "photos/a.png"},
		{entry: "photos/{{photo}}.png", value: "a ", want: "photos/a.png"},
		{entry: "photos/{{photo}}.png", value: " "},
		{entry: "photos/*.png", want: "photos/a.png"},
		{entry: "{{photo}}", value: "photos/*.png", problem: "cannot be read"},
		{entry: "{{photo}}", value: `..\a.png`, problem: "leaves"},
		{entry: "{{photo}}", value: `photos\.b.png`, problem: "hidden"},
		{entry: "{{photo}}", value: "https://shop.example/a.png", problem: "download the file"},
	} {
		names, err := Of(tasks.Submission{Dir: dir}).Attachments([]string{c.entry}, tasks.Row{{Column: "photo", Value: c.value}})
		if strings.Join(names, ";") != c.want || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%+v gave %q and %v", c, names, err)
		}
	}
}
