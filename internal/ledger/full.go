package ledger

import "context"

// leastRoom is about what one commit of a few replies needs.
const leastRoom = 256 << 10

// Full reports whether the store has no room for a commit. A store that can test this is asked, and
// any other is judged by the room that it reports. One that does not answer is not called full.
func (l *Ledger) Full(ctx context.Context) bool {
	if tester, ok := l.store.(interface{ Full(context.Context) bool }); ok {
		return tester.Full(ctx)
	}
	health, err := l.store.Health(ctx)
	return err == nil && health.Room < leastRoom
}
