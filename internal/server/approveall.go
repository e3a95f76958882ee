package server

import (
	"net/http"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/tasks"
)

func (a *api) approveAll(w http.ResponseWriter, r *http.Request) error {
	var options struct {
		Drafts []tasks.Draft `json:"drafts"`
		All    bool          `json:"all"`
	}
	if err := readOptions(r, &options); err != nil {
		return err
	}
	if options.All == (options.Drafts != nil) {
		return fault.Invalidf(`give either "drafts", the list of those that were seen, or "all": true`)
	}
	batch, err := a.batch(r)
	if err == nil && options.All {
		options.Drafts, err = a.client.Held(r.Context(), batch.ID)
	}
	if err != nil {
		return err
	}
	approvals, err := a.client.ApproveAll(r.Context(), batch.ID, options.Drafts)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, approvals)
}
