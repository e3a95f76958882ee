package stage

import (
	"cmp"
	"fmt"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/prompt"
)

// leftOut returns the change that could not be applied, if the job was sent back.
func (in Input) leftOut() change.Set {
	if in.Job.Rebase == nil {
		return nil
	}
	set, _ := change.Decode(in.Texts.Of(in.Job.Rebase.Changes)) // Its key vouches for it, and this package encoded it.
	return set
}

// reworkLeftOut shows the old draft as a diff, since a worker that is shown a whole file tends to repeat it.
func reworkLeftOut(in Input) *prompt.Rework {
	r := &prompt.Rework{
		Draft:   cmp.Or(in.leftOut().Diff(change.UsualContext), in.Texts.Of(in.Job.Rebase.Draft)),
		LeftOut: in.Texts.Of(in.Job.Rebase.Reason),
	}
	if newest := in.Job.Newest(); newest != nil {
		r.Flaw = newest.Flaw
	}
	return r
}

// revertFlaw returns the flaw of a change that undoes what others did to a file since the draft that was
// left out. Apply cannot see that, because the change starts from their version.
func (in Input) revertFlaw(set change.Set) string {
	files := set.Files()
	for _, old := range in.leftOut() {
		after, written := files[old.Path]
		if !written {
			continue
		}
		base := ""
		if old.Before != nil {
			base = *old.Before
		}
		merged, clean := change.Merge(base, after, in.Project.start[old.Path])
		if clean && merged != after || !clean && after == old.After {
			return fmt.Sprintf("it undoes a change that was made to %s after the draft that could not be applied. "+
				"Start from the file as it stands now, and keep that change", old.Path)
		}
	}
	return ""
}
