package tasks

// Person is the model of an attempt that a person wrote.
const Person = "person"

// A Draft names the exact text that a person saw in a held job.
type Draft struct {
	// Job is the job's id.
	Job string `json:"job"`
	// Digest is the [Attempt.Digest], or at least its first 8 digits.
	Digest string `json:"digest"`
	// Attempt is the [Attempt.Number]. Zero matches any attempt with that digest.
	Attempt int `json:"attempt,omitempty"`
}

// Approvals say what came of approving many drafts at once.
type Approvals struct {
	// Approved counts the jobs that were approved.
	Approved int `json:"approved"`
	// Refused lists the others.
	Refused []Refusal `json:"refused"`
}

// A Refusal says why a job was not approved.
type Refusal struct {
	Job    string `json:"job"`
	Reason string `json:"reason"`
}
