package server

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func labelled(labels string) string {
	return `{"tasks": [{"task": "Write"}], "labels": ` + labels + `}`
}

func TestBatchesArePagedByLabel(t *testing.T) {
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		s := start(t, rig)
		var want []string
		for i := range 210 { // More than the ledger reads at once.
			labels := fmt.Sprintf(`{"team": "a=b, é", "nightly": %t}`, i%50 == 0)
			if id := s.submit(labelled(labels)); i%50 == 0 {
				want = append([]string{id}, want...)
			}
		}
		s.submit(labelled(`{"nightly": true}`))
		plain := s.submit(labelled("null"))

		var got []string
		query := url.Values{"label": {"team=a=b, é", "nightly=true"}, "limit": {"2"}}
		for more := true; more; {
			page := decode[batchPage](s.do("GET /v1/batches?"+query.Encode(), "").is(200))
			for _, batch := range page.Batches {
				got = append(got, batch.ID)
				testenv.Same(t, batch.Labels, tasks.Labels{"team": "a=b, é", "nightly": "true"})
			}
			query.Set("after", string(page.Next))
			more = page.Next != ""
		}
		testenv.Same(t, got, want)
		testenv.Same(t, len(decode[batchPage](s.do("GET /v1/batches?label=absent=", "").is(200)).Batches), 0)
		testenv.Same(t, decode[tasks.Batch](s.do("GET /v1/batches/"+plain, "")).Labels, tasks.Labels{})
	})
}

func TestBadLabelsAreRefused(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	var many []string
	for i := range 33 {
		many = append(many, fmt.Sprintf(`"k%d": "v"`, i))
	}
	for labels, hint := range map[string]string{
		`["team=shop"]`:        "keys with their values",
		`"shop"`:               "write KEY=VALUE",
		`{"": "x"}`:            "has no key",
		`{"a=b": "x"}`:         `has "=" in its key`,
		`{" a": "x"}`:          "has a space around",
		`{"a": null}`:          "must be text",
		`{"a": {"b": "c"}}`:    "must be text",
		`{"a": "x\ny"}`:        "control character",
		`{"a": "x", "a": "y"}`: "twice",
		`{"` + strings.Repeat("é", 65) + `": "x"}`:  "64 characters",
		`{"a": "` + strings.Repeat("é", 257) + `"}`: "256 characters",
		`{` + strings.Join(many, ",") + `}`:         "may have 32",
	} {
		s.do("POST /v1/batches", labelled(labels)).refuses(400, hint)
	}
	testenv.Same(t, len(decode[batchPage](s.do("GET /v1/batches", "")).Batches), 0)
	s.submit(labelled(`{"` + strings.Repeat("é", 64) + `": "` + strings.Repeat("é", 256) + `",` + strings.Join(many[:31], ",") + `}`))

	s.do("GET /v1/batches?label=team", "").refuses(400, "write KEY=VALUE")
	s.do("GET /v1/batches?label=a=1&label=a=2", "").refuses(400, "given twice")
}
