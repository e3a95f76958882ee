package change

import (
	"fmt"
	"strings"
)

// UsualContext is the number of unchanged lines that diff tools show around a change.
const UsualContext = 3

// Diff returns the set as a unified diff that git apply takes, with context unchanged lines around each change.
func (s Set) Diff(context int) string {
	var out strings.Builder
	for _, file := range s {
		if file.Before != nil && *file.Before == file.After {
			continue
		}
		from, to, before := quotePath("a/"+file.Path), quotePath("b/"+file.Path), ""
		fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
		if file.Before == nil {
			out.WriteString("new file mode 100644\n")
			from = noFile
		} else {
			before = *file.Before
		}
		if before != file.After { // A new, empty file has only the lines above.
			fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, to)
			writeHunks(&out, splitLines(before), splitLines(file.After), context)
		}
	}
	return out.String()
}

// noFile is a diff's name for the missing side of a new or deleted file.
const noFile = "/dev/null"

func writeHunks(out *strings.Builder, a, b []string, context int) {
	context = max(0, min(context, len(a)))
	for rest := compare(a, b); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Start-rest[n-1].End <= 2*context {
			n++
		}
		first, last := rest[0], rest[n-1]
		above, below := min(context, first.Start), min(context, len(a)-last.End)
		fmt.Fprintf(out, "@@ -%s +%s @@\n", lineRange(first.Start-above, last.End+below), lineRange(first.ReplStart-above, last.ReplEnd+below))
		at := first.Start - above
		for _, d := range rest[:n] {
			writeLines(out, ' ', a[at:d.Start])
			writeLines(out, '-', a[d.Start:d.End])
			writeLines(out, '+', b[d.ReplStart:d.ReplEnd])
			at = d.End
		}
		writeLines(out, ' ', a[at:at+below])
		rest = rest[n:]
	}
}

func lineRange(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

func writeLines(out *strings.Builder, sign byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(sign)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// quotePath uses Git's quoting where a name would otherwise be misread.
func quotePath(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' || r == 0x7f }) {
		return path
	}
	quoted := []byte{'"'}
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			quoted = append(quoted, '\\', c)
		case c < ' ' || c == 0x7f:
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}
