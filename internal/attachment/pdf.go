package attachment

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

var (
	// The trailer that names the encryption is never compressed or encrypted itself.
	encryptEntry = regexp.MustCompile(`/Encrypt\s*(\d+\s+\d+\s+R|<<)`)
	pageObject   = regexp.MustCompile(`/Type\s*/Page\b`)
)

// validatePDF finds a file that is cut short or locked. It does not parse the pages.
func validatePDF(data []byte) error {
	const tailBytes = 1024 // Readers look this far back for the end.
	unpadded := bytes.TrimRight(data, "\x00")
	switch {
	case len(data) > maxJobBytes:
		return fmt.Errorf("is over %g MB, the limit for a PDF; split or compress it", maxJobBytes/1e6)
	case !bytes.Contains(unpadded[max(len(unpadded)-tailBytes, 0):], []byte("%%EOF")):
		return errors.New("is a PDF that is cut short; copy or save it again")
	case encryptEntry.Match(data):
		return errors.New("is an encrypted PDF, which the models cannot open; save or print a copy with no password")
	}
	return nil
}

// pdfTokens counts the pages or, if compression hides them, guesses them from the size.
func pdfTokens(data []byte) int {
	const tokensPerPage, bytesPerPage = 2000, 50_000
	pages := len(pageObject.FindAllIndex(data, -1))
	if pages == 0 {
		pages = 1 + len(data)/bytesPerPage
	}
	return pages * tokensPerPage
}
