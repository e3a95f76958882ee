package stage

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// A Project is the files that a job starts from. Make one with [NewProject].
type Project struct {
	// Tree is the workspace, or nil.
	Tree *tree.Tree
	// Writable is what the worker may write. It is empty for a job whose draft is no file.
	Writable change.List
	// start has the content of each file that an earlier step changed or that the worker may write.
	start map[string]string
	// laid lists the files that earlier steps changed.
	laid []string
}

// Writable returns the files that a task's worker may write. With a workspace, output_file is a list of one.
func Writable(task tasks.Spec, hasWorkspace bool) change.List {
	if len(task.OutputFiles) == 0 && task.OutputFile != "" && hasWorkspace {
		return change.List{change.Escape(path.Clean(task.OutputFile))}
	}
	return task.OutputFiles
}

// NewProject lays the changes of earlier steps over a workspace, which may be nil. It calls read once, for
// the contents of some of the workspace's files by path, and returns its error as it is. Steps that conflict
// give a [*model.Error] of class Fail.
func NewProject(in Input, workspace *tree.Tree, read func([]tree.Entry) (map[string]string, error)) (*Project, error) {
	p := &Project{Tree: workspace, Writable: Writable(in.Task, workspace != nil)}
	wanted := map[string]tree.Entry{}
	for _, entry := range p.Writable.In(workspace) {
		wanted[entry.Path] = entry
	}
	layers := make([]change.Set, len(in.Job.Layers))
	for i, layer := range in.Job.Layers {
		var err error
		if layers[i], err = change.Decode(in.Texts.Of(layer.Changes)); err != nil {
			return nil, &model.Error{Class: model.Fail, Message: fmt.Sprintf("the changes of step %d are damaged: %v", layer.Step+1, err)}
		}
		for _, file := range layers[i] {
			if entry, found := workspace.Find(file.Path); found {
				wanted[file.Path] = entry
			}
		}
	}
	var err error
	if p.start, err = read(slices.Collect(maps.Values(wanted))); err != nil {
		return nil, err
	}
	// A glob may match a picture. That is neither shown nor written.
	maps.DeleteFunc(p.start, func(_, content string) bool { return !change.IsText(content) })
	for i, layer := range layers {
		if path, merged := layer.ApplyTo(p.start); !merged {
			return nil, &model.Error{Class: model.Fail, Message: fmt.Sprintf(
				"step %d changed %s in a way that conflicts with a step beside it; make one of them wait for the other", in.Job.Layers[i].Step+1, path)}
		}
		p.laid = slices.AppendSeq(p.laid, maps.Keys(layer.Files()))
	}
	return p, nil
}

// writesFiles reports whether the job's draft is a change to files.
func (in Input) writesFiles() bool { return in.Project != nil && len(in.Project.Writable) > 0 }

// changes returns what the job's last usable draft changed.
func (in Input) changes() change.Set {
	last := in.Job.LastWhole()
	if last == nil {
		return nil
	}
	set, _ := change.Decode(in.Texts.Of(last.Changes)) // Its key vouches for it, and this package encoded it.
	return set
}

// currentFiles returns the files that the worker may write, as the job's last usable draft left them.
func (in Input) currentFiles() map[string]string {
	files := maps.Clone(in.Project.start)
	maps.DeleteFunc(files, func(path, _ string) bool { return !in.Project.Writable.Allows(path) })
	maps.Copy(files, in.changes().Files())
	return files
}

// readChange returns the job's whole change after a reply, or the reply's flaw.
func (in Input) readChange(reply string) (set change.Set, flaw string) {
	files := in.currentFiles()
	written, flaw := change.Read(reply, in.Project.Writable, files, len(in.Task.OutputFiles) == 0)
	if flaw != "" {
		return nil, flaw
	}
	return in.changeAfter(files, written)
}

// changeAfter returns the job's whole change once written is laid over its current files, or why it cannot be.
// It modifies files.
func (in Input) changeAfter(files, written map[string]string) (set change.Set, flaw string) {
	for _, path := range slices.Sorted(maps.Keys(written)) {
		_, shown := files[path]
		if err := in.Project.Tree.CheckWritable(path); err != nil {
			return nil, fmt.Sprintf("it writes %q, which %v", path, err)
		} else if _, exists := in.Project.Tree.Find(path); exists && !shown {
			return nil, fmt.Sprintf("it writes %q, which is no text file", path)
		}
	}
	maps.Copy(files, written)
	set = change.Between(in.Project.start, files)
	if flaw := cmp.Or(in.checkFileFlaw(set), in.revertFlaw(set)); flaw != "" {
		return nil, flaw
	}
	return set, ""
}
