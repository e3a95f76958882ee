package tasks

import "iter"

// A Submission is the input of one batch. Set exactly one of Tasks, Stream and Steps.
type Submission struct {
	// Name stands for the batch in lists. It defaults to the start of the first task.
	Name string
	// Labels are kept with the batch, and lists can be filtered by them.
	Labels Labels

	// Tasks are independent of each other.
	Tasks []Spec
	// Stream is Tasks for input too large to hold in memory. An error abandons the submission.
	Stream iter.Seq2[Spec, error]
	// Steps form a pipeline.
	Steps []Spec
	// Rows repeats Tasks or Steps for each row, with every {{column}} replaced.
	Rows iter.Seq2[Row, error]

	// Dir is the folder that ContextFiles and Attachments are relative to and cannot leave. When it is empty they
	// are ordinary paths.
	Dir string
	// Texts holds text that is not read from a folder, by a name that ContextFiles can use, or a file's bytes
	// for Attachments. Under "-" it may hold the paths for an Each of "-", one a line.
	Texts map[string]string

	// Workspace is the folder of a project, which is copied into the store. Paths in tasks are relative to it, and
	// checks run in a copy of it. A relative one is under Dir.
	Workspace string
	// Each is a glob. It repeats Tasks or Steps for each matching file, with the columns path, dir, stem and ext.
	Each string
	// FinalCheck is a shell command that must exit 0 on all the changes together before they are applied.
	FinalCheck string

	// MaxWorkers bounds the jobs that are queued or running. Zero follows the live processes.
	MaxWorkers int
	// Priority is [PriorityNormal] unless it is set. A batch that Key or Continue finds keeps its own.
	Priority Priority
	// Budget is the batch's total in dollars. Zero means none.
	Budget float64

	// SpotCheck, from 0.001 to 0.2, has only a sample reviewed. With 95% confidence, the results that go out
	// unreviewed and that the reviewer would have rejected are at most this share of the jobs.
	SpotCheck float64
	// First makes a trial of this many tasks or rows, after which the batch pauses with a forecast.
	First int
	// Reuse is the id of a finished batch, whose results are taken over where nothing has changed.
	Reuse string

	// Key makes the submission safe to repeat: a key that was used before returns that batch, or
	// an error if the input differs.
	Key string
	// Continue returns an unfinished batch of the same tasks, if there is one, in place of a new
	// batch. That batch takes Name, Budget and MaxWorkers if they are set, and adds Labels to its own.
	// Continue has no effect on Redis, where batches have many owners.
	Continue bool
}
