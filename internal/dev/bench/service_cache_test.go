package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestTheCacheFollowsTheMarks(t *testing.T) {
	const mark = `,"prompt_cache_breakpoint":{"mode":"explicit"}`
	guide := strings.Repeat("rule", 2000)
	var cache promptCache
	for i, c := range []struct {
		model, mode, mark string
		read, written     int
	}{
		{"a", "explicit", "", 0, 0},
		{"a", "", "", 0, 2001},
		{"a", "explicit", mark, 0, 2000},
		{"a", "explicit", mark, 2000, 0},
		{"b", "explicit", mark, 0, 2000},
	} {
		var request chatRequest
		body := fmt.Sprintf(`{"prompt_cache_options":{"mode":%q},"messages":[{"content":[{"text":%q%s},{"text":"%d"}]}]}`, c.mode, guide, c.mark, i)
		if err := json.Unmarshal([]byte(body), &request); err != nil {
			t.Fatal(err)
		}
		_, prefixes := request.prompt()
		if read, written := cache.look(c.model, prefixes); read != c.read || written != c.written {
			t.Errorf("call %d read %d tokens and wrote %d, want %d and %d", i, read, written, c.read, c.written)
		}
		cache.keep(c.model, prefixes)
	}
}
