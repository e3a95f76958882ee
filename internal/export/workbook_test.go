package export

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func openTable(t *testing.T, jobs ...tasks.Job) *excelize.File {
	t.Helper()
	var out bytes.Buffer
	testenv.Must(t, Table(&out, TableXLSX, tasks.Batch{}, each(jobs...)))
	book, err := excelize.OpenReader(&out)
	testenv.Must(t, err)
	t.Cleanup(func() { book.Close() })
	return book
}

// wantCell compares what a cell shows, and whether it is text.
func wantCell(t *testing.T, book *excelize.File, place, want string, wantText bool) {
	t.Helper()
	shown, err := book.GetCellValue(sheetName, place)
	testenv.Must(t, err)
	kind, err := book.GetCellType(sheetName, place)
	testenv.Must(t, err)
	if isText := kind == excelize.CellTypeInlineString; shown != want || isText != wantText {
		t.Errorf("%s shows %q (text: %t), want %q (text: %t)", place, shown, isText, want, wantText)
	}
}

func TestARowReadsBackAsItWasShown(t *testing.T) {
	for isText, values := range map[bool][]string{
		false: {
			"0", "12", "-4", "19.90", "0.001", "0.00", "123456789012345", "1234567.12345678", "25%", "-7.10%", "2026-02-28", "9999-12-31",
			"1,201.50", "$89.50", "€1,234,567", "-1,000.5%",
		},
		true: {
			"007", "05%", "1,234", "$-5", "1e5", "-0", "+1", "=1+1", "1899-02-28", "2026-02-30", "1234567890123456", "0.1234567890123456",
			" a\r\n<b>\t", "_x0041_", "_x005F_", "a_x000D_b_x0041_",
		},
	} {
		var jobs []tasks.Job
		for _, value := range values {
			jobs = append(jobs, tasks.Job{Row: rowWith("v", value)})
		}
		book := openTable(t, jobs...)
		for i, value := range values {
			wantCell(t, book, fmt.Sprint("A", i+2), value, isText)
		}
	}
}

func TestResultsKeepTheirTypesAndDigits(t *testing.T) {
	for _, c := range []struct {
		data, want string
		isText     bool
	}{
		{`4.5`, "4.5", false}, {`1e3`, "1000", false}, {`true`, "TRUE", false}, {`"12"`, "12", true},
		{`9007199254740993`, "9007199254740993", true}, {`1e-400`, "1e-400", true},
		{`"a\u001bb\uffff"`, "a‹U+001B›b‹U+FFFF›", true},
		{`"_x0041_x0042_"`, "‹U+005F›x0041‹U+005F›x0042‹U+005F›", true},
	} {
		wantCell(t, openTable(t, typed(rowWith("id", "1"), `{"v": `+c.data+`}`, "v")), "B2", c.want, c.isText)
	}
}

func TestALongCellIsMarkedAsCut(t *testing.T) {
	fits := strings.Repeat("😀", 16383) + "a"
	book := openTable(t, tasks.Job{Row: rowWith("fits", fits, "long", fits+"a")})
	wantCell(t, book, "A2", fits, true)
	cut, err := book.GetCellValue(sheetName, "B2")
	testenv.Must(t, err)
	if units := len(utf16.Encode([]rune(cut))); units > 32767 || units < 32760 || !strings.HasSuffix(cut, "😀"+cutMark) {
		t.Errorf("the cell has %d units, and ends in %q", units, cut[max(len(cut)-80, 0):])
	}
}

func TestTheHeaderAndTheRowsThatNeedALookStandOut(t *testing.T) {
	row := rowWith("id", "1")
	book := openTable(t, tasks.Job{Row: row, State: tasks.Approved}, tasks.Job{Row: row, State: tasks.Rejected},
		tasks.Job{Row: row, State: tasks.Completed, Unreviewed: true})
	look := func(place string) *excelize.Style {
		id, err := book.GetCellStyle(sheetName, place)
		testenv.Must(t, err)
		style, err := book.GetStyle(id)
		testenv.Must(t, err)
		return style
	}
	panes, err := book.GetPanes(sheetName)
	testenv.Must(t, err)
	testenv.Same(t, []bool{look("A1").Font.Bold, panes.Freeze, look("B2").Alignment.WrapText}, []bool{true, true, true})
	testenv.Same(t, book.GetDefinedName()[0].RefersTo, "'Results'!$A$1:$D$4")
	testenv.Same(t, fmt.Sprint(look("A2").Fill.Color, look("A3").Fill.Color, look("C4").Fill.Color), "[] [FADBD8] [FFF2CC]")
}

func TestARowIsAsHighAsItsText(t *testing.T) {
	for text, lines := range map[string]float64{"oak": 1, "a\n\nb": 3, strings.Repeat("oak ", 40): 3, strings.Repeat("椅", 40): 2, strings.Repeat("oak ", 999): maxLines} {
		height, err := openTable(t, tasks.Job{Row: rowWith("v", text)}).GetRowHeight(sheetName, 2)
		testenv.Must(t, err)
		testenv.Same(t, height, lines*pointsPerLine)
	}
}

func TestAPersonsWorkbookIsReplacedOnlyByForce(t *testing.T) {
	file := TableFile(filepath.Join(t.TempDir(), "mine.xlsx"))
	testenv.Must(t, excelize.NewFile().SaveAs(string(file)))
	wantError(t, file.Preflight(false), "no table of Redraft's", "--force")
	testenv.Must(t, file.Preflight(true))
	testenv.Must(t, file.Write(tasks.Batch{}, each(tasks.Job{})))
	testenv.Must(t, file.Preflight(false))

	book, err := excelize.OpenFile(string(file))
	testenv.Must(t, err)
	_, err = book.NewSheet("Prices")
	testenv.Must(t, err)
	testenv.Must(t, book.Save())
	wantError(t, file.Preflight(false), "several sheets", "--force")
}
