//go:build !linux

package check

import (
	"context"
	"errors"
)

// noBubblewrap refuses every check, so that running without a sandbox is the user's own choice.
type noBubblewrap struct{}

func newBubblewrap(Config) noBubblewrap { return noBubblewrap{} }

func (noBubblewrap) prepare(context.Context, Request, scratch) (*process, error) {
	return nil, errors.New("bubblewrap, the default, needs Linux")
}

func (noBubblewrap) advice() string { return otherSandboxes }
