// Package tasks holds what users of Redraft write and read.
//
// A [Spec] says what to make, and a [Submission] hands any number of them in. The result is a
// [Batch] of jobs; each [Job] keeps every [Attempt] that it made. The JSON of these types is the
// JSON of the command line and of the HTTP API.
package tasks
