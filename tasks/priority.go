package tasks

// Priority says which batch a free slot goes to: the highest, though each lower priority still gets about
// a tenth of them. Batches of one priority share the slots evenly.
type Priority string

// The priorities of a batch.
const (
	PriorityHigh   Priority = "high"
	PriorityNormal Priority = "normal"
	PriorityLow    Priority = "low"
)
