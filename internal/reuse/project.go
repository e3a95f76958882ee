package reuse

import (
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// withWorkspace adds the workspace, which may be nil, to a fingerprint. A draft depends on the files that its worker may
// write, since it is shown those. A judgement depends on the whole project, since the check sees it.
func (f fingerprint) withWorkspace(workspace *tree.Tree, task tasks.Spec) fingerprint {
	if workspace == nil {
		return f
	}
	if writable := stage.Writable(task, true); len(writable) > 0 {
		var shown []string
		for _, entry := range writable.In(workspace) {
			shown = append(shown, entry.Path, entry.Hash)
		}
		f.Task = f.Task.with(shown...)
	}
	f.Judging = f.Judging.with(workspace.ID)
	return f
}

// changesKey identifies a draft's changes to files. It is zero for a draft that is no such change.
func changesKey(changes loop.Text) key {
	if changes.Key == "" {
		return key{}
	}
	return keyOf([]byte(changes.Fingerprint()))
}

// layerKeys identifies the changes that a step starts from.
func layerKeys(layers []loop.Layer) []key {
	keys := make([]key, len(layers))
	for i, layer := range layers {
		keys[i] = changesKey(layer.Changes)
	}
	return keys
}
