package loop

import "slices"

// A Layer is what an earlier step changed in the project.
type Layer struct {
	// Step counts from 0.
	Step    int  `json:"step"`
	Changes Text `json:"changes"`
}

// A Rebase says why a job's change could not be applied, and what its next attempt starts from.
type Rebase struct {
	// Tree is the id of the project as it stood then, in place of the batch's.
	Tree string `json:"tree"`
	// Applied lists the earlier steps whose changes Tree already holds.
	Applied []int `json:"applied,omitempty"`
	// Draft is the one that was left out, and Changes is what it did to the files.
	Draft   Text `json:"draft,omitzero"`
	Changes Text `json:"changes,omitzero"`
	Reason  Text `json:"reason"`
}

// Lay pins the changes that a waiting job starts from. If its attempts were made on others, it begins anew.
func (j *Job) Lay(layers []Layer) {
	if j.Rebase != nil {
		layers = slices.DeleteFunc(layers, func(layer Layer) bool { return slices.Contains(j.Rebase.Applied, layer.Step) })
	}
	if j.Newest() != nil && !slices.Equal(j.Layers, layers) {
		j.Restart()
	}
	j.Layers = layers
}
