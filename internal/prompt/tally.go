package prompt

import (
	"cmp"
	"maps"
	"slices"

	"github.com/redraft/redraft/tasks"
)

const (
	// minCachedBytes is about 512 tokens, the least that any provider caches.
	minCachedBytes = 2048
	// maxCounted bounds a tally's memory, and maxShared what a batch's record holds of it.
	maxCounted = 1 << 14
	maxShared  = 64
)

// A Tally finds the beginnings of a batch's prompts that are worth caching: those that are long enough, and
// that two or more jobs have. The zero value is ready.
type Tally struct {
	prefixes map[string]*prefix
	// full is set once so many prefixes are shared that no new one is counted.
	full bool
}

// A prefix is a beginning that is long enough to cache.
type prefix struct {
	key         string
	bytes, jobs int
	// parent is one section shorter, or nil if that is too short.
	parent *prefix
}

// Add counts the job of a resolved task. fileSizes has the length of each context file.
func (t *Tally) Add(task tasks.Spec, fileSizes map[string]int) {
	brief := Brief{Spec: task}
	for _, path := range task.ContextFiles {
		brief.Context = append(brief.Context, Document{Name: path})
	}
	t.count(workerOpening(brief).withSchema(brief), fileSizes)
	if *task.Review {
		t.count(reviewOpening(brief).withSchema(brief), fileSizes)
	}
}

func (t *Tally) count(o opening, fileSizes map[string]int) {
	sizes := []int{len(o.system)}
	for i, s := range o.sections {
		sizes = append(sizes, sizes[i]+len(s.intro)+len(s.text)+fileSizes[s.path])
	}
	if sizes[len(o.sections)] < minCachedBytes {
		return
	}
	t.makeRoom()
	var parent *prefix
	for i, key := range o.keys() {
		if sizes[i] < minCachedBytes {
			continue
		}
		if t.prefixes[key] == nil {
			if t.full {
				return
			}
			t.prefixes[key] = &prefix{key: key, bytes: sizes[i], parent: parent}
		}
		parent = t.prefixes[key]
		parent.jobs++
	}
}

// makeRoom forgets the prefixes that were seen once, if there are too many. A twin that comes so much later
// would hardly find the first one still cached.
func (t *Tally) makeRoom() {
	switch {
	case t.prefixes == nil:
		t.prefixes = map[string]*prefix{}
	case len(t.prefixes) >= maxCounted && !t.full:
		maps.DeleteFunc(t.prefixes, func(_ string, p *prefix) bool { return p.jobs < 2 })
		t.full = len(t.prefixes) > maxCounted/2
	}
}

// Shared returns the keys of the prefixes to cache, for [Brief.SharedPrefixes].
func (t *Tally) Shared() (keys []string) {
	chosen := slices.DeleteFunc(slices.Collect(maps.Values(t.prefixes)), func(p *prefix) bool { return !p.pays() })
	slices.SortFunc(chosen, func(a, b *prefix) int {
		return cmp.Or(cmp.Compare(b.saving(), a.saving()), cmp.Compare(a.key, b.key))
	})
	chosen = chosen[:min(len(chosen), maxShared)]

	// A job caches only its longest chosen prefix, which may leave a shorter one with no reader.
	taken := map[*prefix]int{}
	for _, p := range chosen {
		shorter := p.parent
		for shorter != nil && !slices.Contains(chosen, shorter) {
			shorter = shorter.parent
		}
		taken[shorter] += p.jobs
	}
	for _, p := range chosen {
		if p.jobs-taken[p] >= 2 {
			keys = append(keys, p.key)
		}
	}
	return keys
}

// saving is how many bytes would be read from the cache.
func (p *prefix) saving() int64 { return int64(p.jobs-1) * int64(p.bytes) }

// pays reports whether a cache entry of its own saves more than reading its parent's would.
func (p *prefix) pays() bool {
	switch {
	case p.jobs < 2:
		return false
	case p.parent == nil || p.parent.jobs == p.jobs && p.parent.pays():
		return true
	}
	return p.saving() > int64(p.jobs)*int64(p.parent.bytes)
}
