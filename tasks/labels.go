package tasks

// Labels tell batches apart, as in {"team": "shop"}. They change nothing about the work.
//
// A batch has 32 at most. A key has 1 to 64 characters and no "=", and a value up to 256. Neither holds a
// control character.
type Labels map[string]string
