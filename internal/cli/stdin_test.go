//go:build unix

package cli

import (
	"io"
	"os"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
)

func TestPipedTextIsNoticedAndLeftUnread(t *testing.T) {
	t.Parallel()
	r, w, err := os.Pipe()
	testenv.Must(t, err)
	defer r.Close()
	testenv.Same(t, hasUnreadText(r), false)

	_, err = w.WriteString("notes")
	testenv.Must(t, err)
	testenv.Must(t, w.Close())
	testenv.Same(t, hasUnreadText(r), true)

	text, err := io.ReadAll(r)
	testenv.Must(t, err)
	testenv.Same(t, string(text), "notes")
	testenv.Same(t, hasUnreadText(r), false)
}
