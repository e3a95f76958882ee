package remote

import (
	"strconv"
	"strings"

	"github.com/redraft/redraft/tasks"
)

// IsJob tells a job's id from a batch's. Most methods of the Client take either, and a route for
// one kind must not act on the other.
func IsJob(id string) bool { return strings.Contains(id, ".") }

// Number returns the N of a job that the Client gave out, whose id is always BATCH.N.
func Number(job tasks.Job) int {
	_, text, _ := strings.Cut(job.ID, ".")
	n, _ := strconv.Atoi(text)
	return n
}
