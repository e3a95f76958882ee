//go:build !unix

package cli

import "os"

// pipeHasText is false where a pipe cannot be polled.
func pipeHasText(*os.File) bool { return false }
