package e2e

import (
	"errors"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

func TestASheetGivesRows(t *testing.T) {
	book := excelize.NewFile()
	percent, styleErr := book.NewStyle(&excelize.Style{NumFmt: 9})
	_, sheetErr := book.NewSheet("Sale")
	err := errors.Join(styleErr, sheetErr,
		book.SetCellStr("Sheet1", "A1", "Notes"),
		book.SetSheetRow("Sale", "B2", &[]any{"sku", "off"}),
		book.SetSheetRow("Sale", "B3", &[]any{"007", 0.25}),
		book.SetCellStyle("Sale", "C3", "C3", percent))
	content, writeErr := book.WriteToBuffer()
	if err := errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		file := r.WriteFile("products.xlsx", content.String())
		r.Run("run", "#{{sku}}", "--rows", file, "--sheet", "Sales").Exits(badInput).Says(`"Sheet1", "Sale"`)
		jobs := runJSON(r, ok, "run", "#{{sku}} is {{off}} off", "--rows", file, "--sheet", "Sale")
		same(t, "skus", each(jobs, func(job tasks.Job) string { return job.Row[0].Value }), []string{"007"})
		holds(t, "the prompt", r.Drafts("#007")[0].Prompt, "is 25% off")
	})
}
