package schema_test

import (
	"testing"

	"github.com/redraft/redraft/internal/schema"
)

// BenchmarkAJob is what a schema adds to each reply of a batch.
func BenchmarkAJob(b *testing.B) {
	text := []byte(`{"type":"object","required":["material"],"properties":{"material":{"enum":["oak","steel"]},"weight_kg":{"type":"number"}}}`)
	for b.Loop() {
		s, err := schema.Compile(text)
		if err == nil {
			_, err = s.Find("Here:\n```json\n" + `{"material": "oak", "weight_kg": 4.5}` + "\n```")
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
