package ledger

import (
	"context"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"github.com/redraft/redraft/internal/store"
)

// A cache keeps the most recently used of records that never change, up to a number and a total size.
// The newest is kept whatever its size.
type cache[V any] struct {
	loads    singleflight.Group
	maxBytes int

	mu      sync.Mutex
	entries *simplelru.LRU[store.Key, sized[V]]
	bytes   int
}

type sized[V any] struct {
	value V
	bytes int
}

func newCache[V any](maxEntries, maxBytes int) *cache[V] {
	c := &cache[V]{maxBytes: maxBytes}
	// The only error is for a size that is not positive.
	c.entries, _ = simplelru.NewLRU(maxEntries, func(_ store.Key, evicted sized[V]) { c.bytes -= evicted.bytes })
	return c
}

// get returns the value for key, and calls load if it is not kept. Concurrent callers share one load,
// which goes on when any of them gives up. An error is not kept.
func (c *cache[V]) get(ctx context.Context, key store.Key, load func(context.Context, store.Key) (sized[V], error)) (V, error) {
	if value, ok := c.lookup(key); ok {
		return value, nil
	}
	loaded := c.loads.DoChan(key.Space+"/"+key.Name, func() (any, error) {
		if value, ok := c.lookup(key); ok { // Another load has ended since the first look.
			return value, nil
		}
		entry, err := load(context.WithoutCancel(ctx), key)
		if err == nil {
			c.add(key, entry)
		}
		return entry.value, err
	})
	select {
	case result := <-loaded:
		return result.Val.(V), result.Err
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
}

func (c *cache[V]) lookup(key store.Key) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries.Get(key)
	return entry.value, ok
}

func (c *cache[V]) add(key store.Key, entry sized[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Add(key, entry)
	c.bytes += entry.bytes
	for c.bytes > c.maxBytes && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}
