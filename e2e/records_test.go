package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

// A record is one of a store's, read and written without the product's code.
type record struct {
	space, name, value string
	// version is what Redis holds before the value.
	version string
}

// set gives a text to every JSON field of that name in the record.
func (rec *record) set(field, text string) {
	rec.value = regexp.MustCompile(`"`+field+`":"[^"]*"`).ReplaceAllLiteralString(rec.value, fmt.Sprintf("%q:%q", field, text))
}

func readRecords(t *testing.T, r *rig.Rig) (records []record) {
	if r.Redis != nil {
		const versionBytes = 8
		client := connect(t, r.Redis)
		for _, key := range client.Keys(t.Context(), "{redraft}:*:records").Val() {
			for name, stored := range client.HGetAll(t.Context(), key).Val() {
				records = append(records, record{strings.Split(key, ":")[1], name, stored[versionBytes:], stored[:versionBytes]})
			}
		}
		return records
	}
	db := openLocal(t, r)
	defer db.Close()
	rows, err := db.Query("SELECT space, name, coalesce(value, '') FROM records")
	testenv.Must(t, err)
	for rows.Next() {
		var rec record
		testenv.Must(t, rows.Scan(&rec.space, &rec.name, &rec.value))
		records = append(records, rec)
	}
	testenv.Must(t, rows.Err())
	return records
}

// editRecords stores what edit makes of each record's name and value, under the same version. No process may be serving.
func editRecords(t *testing.T, r *rig.Rig, edit func(*record)) {
	var replace func(before, after record) error
	if r.Redis != nil {
		client := connect(t, r.Redis)
		replace = func(before, after record) error {
			key := "{redraft}:" + before.space + ":records"
			return errors.Join(client.HDel(t.Context(), key, before.name).Err(), client.HSet(t.Context(), key, after.name, after.version+after.value).Err())
		}
	} else {
		db := openLocal(t, r)
		defer db.Close()
		replace = func(before, after record) error {
			_, err := db.Exec("UPDATE records SET name = ?, value = ? WHERE space = ? AND name = ?", after.name, []byte(after.value), before.space, before.name)
			return err
		}
	}
	for _, before := range readRecords(t, r) {
		after := before
		if edit(&after); after != before {
			testenv.Must(t, replace(before, after))
		}
	}
}
