package present

import (
	"strconv"
	"strings"
)

// A job's id is BATCH.N, where N counts from 1. A batch's id never holds the separator.
const separator = "."

// JobID returns the id of a batch's nth job.
func JobID(batch string, n int) string { return batch + separator + strconv.Itoa(n) }

// IsJob tells a job's id from a batch's. It does not check that the id is valid.
func IsJob(id string) bool { return strings.Contains(id, separator) }

// BatchOf returns the batch's part of an id.
func BatchOf(id string) string {
	batch, _, _ := strings.Cut(id, separator)
	return batch
}

// JobNumber returns the N of a job's id, or 0 if the id has no valid one.
func JobNumber(id string) int {
	_, text, _ := strings.Cut(id, separator)
	if n, err := strconv.Atoi(text); err == nil && n > 0 {
		return n
	}
	return 0
}

// WithBatch replaces the batch in the id of a batch or a job, and keeps the rest as it was typed.
func WithBatch(id, batch string) string {
	if _, n, isJob := strings.Cut(id, separator); isJob {
		return batch + separator + n
	}
	return batch
}
