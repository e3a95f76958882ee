// Package textutil makes untrusted text fit to store and to show: valid, cut between characters, free of
// keys, and with no hidden characters.
package textutil

import "strings"

// Valid replaces the bytes that are not UTF-8, which a JSON record would change silently.
func Valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
