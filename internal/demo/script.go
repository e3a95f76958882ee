package demo

import (
	"fmt"

	"github.com/redraft/redraft/tasks"
)

const (
	patternTask = "Write a regular expression for a Brazilian postal code, such as 01310-100."
	noticeTask  = "Tell users in one sentence that the site is down on Sunday from 02:00 to 03:00 UTC."
	namesTask   = "Suggest three names for a bakery."
	schemaTask  = "Write the SQL table for a to-do list."
	queryTask   = "Write a query for the open items, oldest first."
)

// A draft is a scripted reply, with the scripted verdict on it.
type draft struct {
	reply    string
	rejected bool
	feedback string
}

var script = map[string][]draft{
	patternTask: {
		{reply: "Here you go:\n\n```\n\\d{5}-\\d{3}\n```"}, // The check finds that it has no anchors.
		{reply: "```\n^\\d{5}-\\d{3}$\n```", feedback: "Anchored at both ends, and correct."},
	},
	noticeTask: {
		{reply: "The site will be down on Sunday from 02:00 to 03:00.", rejected: true, feedback: "The time zone is missing. Say UTC."},
		{reply: "The site will be down on Sunday from 02:00 to 03:00 UTC.", feedback: "Complete and clear."},
	},
	namesTask:  {{reply: "Rise, The Crumb, Second Proof", feedback: "Three fitting names."}},
	schemaTask: {{reply: "CREATE TABLE todo (title TEXT NOT NULL, done BOOLEAN, added DATE);", feedback: "Sound."}},
	queryTask:  {{reply: "SELECT title FROM todo WHERE done IS NOT TRUE ORDER BY added;", feedback: "It fits the table."}},
}

func batches(check string) []Batch {
	return []Batch{
		{"A batch: one draft fails its check, and the reviewer rejects another", tasks.Submission{Tasks: []tasks.Spec{
			{Name: "Postal code", Task: patternTask, OutputFile: patternFile, Check: check, Files: map[string]string{
				matchFile: "01310-100\n99999-999\n", refuseFile: "1310-100\n01310-1000\n",
			}},
			{Name: "Notice", Task: noticeTask},
			{Name: "Bakery", Task: namesTask},
		}}},
		{"A pipeline: the second step receives the first one's output", tasks.Submission{Steps: []tasks.Spec{
			{Name: "Schema", Task: schemaTask, Critical: true},
			{Name: "Query", Task: queryTask, UsePreviousOutput: true},
		}}},
		{fmt.Sprintf("Where it pays: %d rows, of which the reviewer reads a sample (--spot-check 5%%)", catalogRows), catalog()},
	}
}
