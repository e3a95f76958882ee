package export

import (
	"bufio"
	"strings"
)

// writeRecord writes one line of CSV. Unlike [encoding/csv], it also quotes a cell that has a semicolon or a tab:
// LibreOffice splits at those too, and would run a formula that follows one.
func writeRecord(w *bufio.Writer, cells []string) error {
	quoted := make([]string, len(cells))
	for i, cell := range cells {
		if quoted[i] = cell; strings.ContainsAny(cell, ",;\t\"\r\n") || strings.HasPrefix(cell, " ") {
			quoted[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
	}
	_, err := w.WriteString(strings.Join(quoted, ",") + "\n")
	return err
}
