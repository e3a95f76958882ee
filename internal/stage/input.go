package stage

import (
	"maps"
	"slices"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

// An Input is an active job with all that its present stage reads.
type Input struct {
	// N is the job's number in its batch.
	N   int
	Job *loop.Job
	// Task is resolved, and filled in from the job's row.
	Task tasks.Spec
	// StepNames has the name of each of Job.Inputs.
	StepNames []string
	// Texts holds what [Reads] and [SharedKeys] list.
	Texts loop.Texts
	// Project is nil unless the job has a workspace, output_files or an earlier step that wrote files.
	Project *Project
	// SharedPrefixes name the beginnings of prompts that the job's batch has cached.
	SharedPrefixes []string
}

// Reads lists the drafts and the feedback that an active job's stage reads.
func Reads(job *loop.Job) []loop.Text {
	var texts []loop.Text
	if job.Stage != tasks.StageCheck {
		for _, input := range job.Inputs {
			texts = append(texts, input.Draft)
		}
		texts = append(texts, job.Instructions()...)
	}
	for _, layer := range job.Layers {
		texts = append(texts, layer.Changes)
	}
	if job.Rebase != nil && job.Stage == tasks.StageGenerate {
		texts = append(texts, job.Rebase.Draft, job.Rebase.Changes, job.Rebase.Reason)
	}
	last := job.LastWhole()
	if last == nil {
		return texts
	}
	texts = append(texts, last.Draft, last.Changes)
	if job.Stage == tasks.StageGenerate {
		texts = append(texts, last.Remarks()...)
	}
	return texts
}

// SharedKeys lists the texts of the submission that a stage reads for a task.
func SharedKeys(name tasks.Stage, task tasks.Spec) []string {
	if name == tasks.StageCheck {
		return nil
	}
	keys := make([]string, len(task.ContextFiles))
	for i, path := range task.ContextFiles {
		keys[i] = loop.ContextKey(path)
	}
	return keys
}

// brief returns what both models are shown.
func (in Input) brief() prompt.Brief {
	brief := prompt.Brief{Spec: in.Task, SharedPrefixes: in.SharedPrefixes}
	for _, path := range in.Task.ContextFiles {
		brief.Context = append(brief.Context, prompt.Document{Name: path, Text: in.Texts[loop.ContextKey(path)]})
	}
	for i, input := range in.Job.Inputs {
		brief.Inputs = append(brief.Inputs, prompt.Document{Name: in.StepNames[i], Text: in.Texts.Of(input.Draft), Rejected: input.Rejected})
	}
	for _, feedback := range in.Job.Instructions() {
		brief.Instructions = append(brief.Instructions, in.Texts.Of(feedback))
	}
	if in.writesFiles() {
		files := in.currentFiles()
		for _, path := range slices.Sorted(maps.Keys(files)) {
			brief.Writable = append(brief.Writable, prompt.Document{Name: path, Text: files[path]})
		}
	}
	return brief
}

// draft returns the text that is to be judged.
func (in Input) draft() string { return in.Texts.Of(in.Job.Newest().Draft) }

// remark adds a text about the job's newest draft to texts.
func (in Input) remark(texts loop.Texts, kind, remark string) loop.Text {
	return texts.Add(in.N, len(in.Job.History), kind, textutil.Valid(remark))
}
