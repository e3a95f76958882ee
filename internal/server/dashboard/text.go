package dashboard

import (
	"strings"

	"github.com/redraft/redraft/internal/textutil"
)

// mostTextBytes is how much of one text a page holds. A draft may be 64 times as long.
const mostTextBytes = 64 << 10

// An excerpt is the start of a text.
type excerpt struct {
	Text string
	// Left is the number of bytes that are not shown.
	Left int
}

func excerptOf(text string) excerpt {
	shown, _ := textutil.Clip(text, mostTextBytes)
	return excerpt{textutil.Visible(shown), len(text) - len(shown)}
}

// oneLine shortens a text to a label. The result shares no memory with the text.
func oneLine(text string, most int) string {
	start, cut := textutil.Clip(text, 16*most)
	runes := []rune(textutil.Visible(strings.Join(strings.Fields(start), " ")))
	if len(runes) <= most && !cut {
		return string(runes)
	}
	return string(runes[:min(len(runes), most-1)]) + "…"
}
