package taskfile_test

import (
	"html"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/taskfile"
)

// sheetRows returns the rows of a workbook as column=value, and the notes.
func sheetRows(t *testing.T, options taskfile.Options) (rows, notes string) {
	t.Helper()
	in := load(t, options)
	var lines []string
	for _, row := range collect(t, in.Rows) {
		var cells []string
		for _, cell := range row {
			cells = append(cells, cell.Column+"="+cell.Value)
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "; "), strings.Join(in.Notes, "\n")
}

func TestACellIsWhatExcelShows(t *testing.T) {
	for stored, want := range map[string]string{
		`s="1"><v>7</v>`:                         "007",
		`s="2"><v>0.25</v>`:                      "25%",
		`s="3"><v>46081</v>`:                     "2026-02-28",
		`s="3" t="d"><v>2026-02-28T00:00:00</v>`: "2026-02-28",
		`s="4"><v>1234.5</v>`:                    "1,234.50 €",
		`s="5"><v>-3</v>`:                        "($3.00)",
		`t="b"><v>1</v>`:                         "TRUE",
		`><v>4.006381333931E+12</v>`:             "4006381333931",
		`><v>0.30000000000000004</v>`:            "0.3",
		`><f>1-1</f><v>0</v>`:                    "0",
		`t="str"><f>A1</f><v>a_x000D_&#10;b</v>`: "a\nb",
		`t="str"><f>""</f><v></v>`:               "",
		`t="str"><v>_x005F_x000D_ #N/A</v>`:      "_x000D_ #N/A",
		`t="s"><v>1</v>`:                         "rich",
	} {
		got, _ := sheetRows(t, taskfile.Options{Task: "x {{v}}", Rows: write(t, "a.xlsx", sheet("id|v\n1|~"+stored, "").zip(t))})
		if got != "id=1 v="+want {
			t.Errorf("%s gave %q, want %q", stored, got, want)
		}
	}
}

func TestANumberFormatIsAppliedAsInExcel(t *testing.T) {
	const (
		accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
		phone      = `[<=9999999]###-####;\(###\)\ ###-####`
	)
	for _, c := range []struct{ code, value, want string }{
		{`"Yes";;"No"`, "0", "No"}, {`"Yes";;"No"`, "1", "Yes"}, {`"a;b";"c"`, "0", "a;b"}, {`0;-0;;@`, "0", ""},
		{accounting, "0", "$-"}, {accounting, "-1234.5", "$(1,234.50)"}, {accounting, "free", "free"},
		{phone, "5551234567", "(555) 123-4567"}, {phone, "1234567", "123-4567"},
		{`[>100]"big";0`, "-5", "-5"}, {`[Red][<0]0" owed";0`, "-5", "5 owed"}, {`[=1]"one";[=2]"two"`, "3", "3"},
		{`General" kg"`, "-4.5", "-4.5 kg"}, {`General`, "123456789012.5", "123456789012.5"},
		{`"SKU-"@`, "abc", "SKU-abc"}, {`@`, "7", "7"},
		{`0.00`, "1.005", "1.01"}, {`0.00`, "-1.005", "-1.01"}, {`0.00`, "-0.001", "0.00"}, {`0.0%`, "0.1005", "10.1%"},
		{`#,##0%`, "1.25", "125%"}, {`#,##0%`, "12.345", "1,235%"}, {`#,##0%;(#,##0%)`, "-1", "(100%)"},
		{`0.0,,"M"`, "1234567.8", "1.2M"}, {`0.00E+00`, "0.0001234", "1.23E-04"}, {`# ?/?`, "1.5", "1 1/2"},
		{`#\ ##0.00\ [$€-40C]`, "1234.5", "1 234.50 €"}, {`[h]:mm`, "1.5", "36:00"}, {`d mmm yyyy;@`, "46081", "28 Feb 2026"},
	} {
		stored := `~s="1"><v>` + c.value + "</v>"
		if _, err := strconv.ParseFloat(c.value, 64); err != nil {
			stored = `~s="1" t="inlineStr"><is><t>` + c.value + "</t></is>"
		}
		content := sheet("id|v\n1|"+stored, "").replacing("xl/styles.xml", `"000"`, `"`+html.EscapeString(c.code)+`"`)
		if got, _ := sheetRows(t, taskfile.Options{Task: "x {{v}}", Rows: write(t, "a.xlsx", content.zip(t))}); got != "id=1 v="+c.want {
			t.Errorf("%s in the format %s gave %q, want %q", c.value, c.code, got, c.want)
		}
	}
}

func TestFormulasThatAreFilledDownPastTheDataMakeNoJobs(t *testing.T) {
	content := sheet("id|total\n1|2\n|~><f>A3*2</f><v/>", "").zip(t)
	if got, _ := sheetRows(t, taskfile.Options{Task: "x {{id}}", Rows: write(t, "a.xlsx", content)}); got != "id=1 total=2" {
		t.Errorf("got %q", got)
	}
}

func TestTheErrorForACoverSheetNamesTheOthers(t *testing.T) {
	path := write(t, "a.xlsx", book(tab{name: "Read me", rows: "About\nSee the next tab"}, tab{name: "Data", rows: "task\nSell"}).zip(t))
	for _, options := range []taskfile.Options{{File: path}, {Task: "{{task}}", Rows: path}} {
		mentions(t, refusal(t, options), `sheet "Read me"`, `choose it with --sheet: "Data"`)
	}
}

func TestDatesCanCountFrom1904(t *testing.T) {
	old := sheet(`v`+"\n"+`~s="3"><v>44619</v>`, "").replacing("xl/workbook.xml", "<sheets>", `<workbookPr date1904="1"/><sheets>`)
	if got, _ := sheetRows(t, taskfile.Options{Task: "{{v}}", Rows: write(t, "a.xlsx", old.zip(t))}); got != "v=2026-02-28" {
		t.Errorf("got %q", got)
	}
}

func TestUntidySheetsReadAsCleanOnes(t *testing.T) {
	const clean = "id|name\n1|oak\n2|oak"
	data := tab{name: "Data", rows: clean}
	for name, c := range map[string]struct {
		book parts
		note string
	}{
		"clean":                  {sheet(clean, ""), ""},
		"title":                  {sheet("Spring range\n"+clean, "A1:B1"), `sheet "Data": skipped title row 1, "Spring range"`},
		"title that is a name":   {sheet("name\n"+clean, ""), "skipped title row 1"},
		"tall title":             {sheet("Spring\n\n"+clean, "A1:B2"), "skipped title row 1"},
		"at C4, with gaps":       {sheet("\n\n\n||id||name\n\n||1||oak\n \n||2||oak\n~s=\"1\">|~s=\"1\">", ""), ""},
		"wide header cell":       {sheet("id||name\n1||oak\n2||oak", "A1:B1"), ""},
		"two-row header":         {sheet("id|Product\n|name\n1|oak\n2|oak", "A1:A2"), "the names are those in row 2"},
		"group over the header":  {sheet("Product\n"+clean, "A1:B1"), "skipped title row 1"},
		"merged data":            {sheet("id|name\n1|oak\n2|covered", "B2:B3"), "such as B2:B3"},
		"records of two rows":    {sheet("id|name\n1|oak\n\n2|oak", "A2:A3 B2:B3"), ""},
		"filtered row":           {sheet("id|name\n1|oak\n!2|oak", ""), "hidden and filtered rows are read too (1, from row 3)"},
		"remark beside the data": {sheet(clean+"||see me", ""), "ignored column D"},
		"last cell of the sheet": {sheet(clean, "").replacing("xl/sheet0.xml", "</sheetData>", `<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>`), "ignored column XFD"},
		"hidden sheets":          {book(tab{"A", "hidden", "id\n9", ""}, tab{"B", "veryHidden", "id\n9", ""}, tab{"C", "chart", "id\n9", ""}, data), ""},
		"empty first sheet":      {book(tab{name: "Sheet1"}, data), `read the sheet "Data"`},
		"several sheets":         {book(data, tab{name: "More", rows: "id\n9"}), `choose another with --sheet: "More"`},
	} {
		t.Run(name, func(t *testing.T) {
			rows, notes := sheetRows(t, taskfile.Options{Task: "{{id}} {{name}}", Rows: write(t, "a.xlsx", c.book.zip(t))})
			if rows != "id=1 name=oak; id=2 name=oak" || c.note == "" && notes != "" {
				t.Errorf("got %q, with the notes %q", rows, notes)
			}
			mentions(t, notes, c.note)
		})
	}
}

func TestBadWorkbooksAreRefused(t *testing.T) {
	const part = "xl/sheet0.xml"
	good := sheet("id|name\n1|oak\n2|ash", "")
	second := func(cell string) parts { return sheet("id|name\n1|~"+cell, "") }
	for name, c := range map[string]struct{ content, want string }{
		"error.xlsx":       {second(`t="e"><f>X</f><v>#N/A</v>`).zip(t), `sheet "Data" cell B2: shows the error "#N/A"`},
		"openpyxl.xlsx":    {second(`><f>1+1</f><v/>`).zip(t), "cell B2: is a formula with no stored value"},
		"xlsxwriter.xlsx":  {second(`><f>1+1</f><v>0</v>`).replacing("xl/workbook.xml", "</sheets>", `</sheets><calcPr fullCalcOnLoad="1"/>`).zip(t), "no stored value"},
		"grouped.xlsx":     {sheet("name|size\n|w|h\noak|1|2", "B1:C1").zip(t), "cell C2: is under the merged header cells B1:C1"},
		"sorted.xlsx":      {sheet("1|oak\nid|name\n2|ash", "").zip(t), "row 1: looks like data, but the header is on row 2"},
		"twice.xlsx":       {sheet("name|name\na|b", "").zip(t), `row 1: has the column "name" twice`},
		"header.xlsx":      {sheet("name", "").zip(t), "has no rows"},
		"blank.xlsx":       {sheet("", "").zip(t), "is empty"},
		"hidden.xlsx":      {book(tab{name: "A"}, tab{"B", "hidden", "name\nx", ""}).zip(t), `"B" (hidden)`},
		"cut.xlsx":         {good.zip(t)[:900], "is damaged"},
		"cut sheet.xlsx":   {good.replacing(part, good[part][strings.Index(good[part], `<row r="3"`):], "").zip(t), "the end is missing"},
		"lost text.xlsx":   {second(`t="s"><v>2</v>`).zip(t), "refers to a text that is missing"},
		"past XFD.xlsx":    {good.replacing(part, `"B2"`, `"XFE2"`).zip(t), "wrong place"},
		"overlap.xlsx":     {sheet("id|name\n1|oak\n2|ash", "A2:B2 B2:B3").zip(t), "overlap"},
		"huge.xlsx":        {good.zipClaiming(t, part, 1<<40), "more than 512 MiB"},
		"understated.xlsx": {good.zipClaiming(t, part, 50), "is damaged"},
		"long cell.xlsx":   {good.replacing(part, "oak", strings.Repeat("x", 17<<20)).zip(t), "more than 16 MiB"},
		"locked.xlsx":      {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "locked with a password"},
		"old.xls":          {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "the .xls format; save it as .xlsx"},
		"open.ods":         {parts{"mimetype": "", "content.xml": ""}.zip(t), "OpenDocument"},
		"binary.xlsb":      {parts{"xl/workbook.bin": ""}.zip(t), "(.xlsb)"},
		"mac.numbers":      {parts{"Index/Document.iwa": ""}.zip(t), "Numbers"},
		"~$open.xlsx":      {"\x03Ann   ", "lock file"},
		"text.xlsx":        {"name\noak\n", "rename it to .csv"},
	} {
		t.Run(name, func(t *testing.T) {
			mentions(t, refusal(t, taskfile.Options{Task: "{{name}}", Rows: write(t, name, c.content)}), name, c.want)
		})
	}
}

func TestAnErrorInAnUnusedColumnIsOnlyNoted(t *testing.T) {
	rows, notes := sheetRows(t, taskfile.Options{Task: "{{id}}", Rows: write(t, "a.xlsx", sheet("id|v\n1|~t=\"e\"><v>#REF!</v>", "").zip(t))})
	mentions(t, rows, "id=1 v=#REF!")
	mentions(t, notes, "cell B2 shows the error")
}

func TestASheetIsChosenByName(t *testing.T) {
	content := book(tab{name: "Tasks", rows: "Task|Max Retries\n Sell {{id}} |2"}, tab{"Old", "hidden", "id\n9", ""}).zip(t)
	path := write(t, "a.xlsm", content)
	for _, options := range []taskfile.Options{
		{File: path, Rows: path},
		{Task: "{{id}}", Rows: write(t, "misnamed.csv", content)},
		{Task: "{{id}}", Rows: "-", Stdin: strings.NewReader(content)},
	} {
		options.Sheet = "old"
		if rows, _ := sheetRows(t, options); rows != "id=9" {
			t.Errorf("%s gave %q", options.Rows, rows)
		}
	}
	if got := specs(t, load(t, taskfile.Options{File: path})); len(got) != 1 || got[0].Task != "Sell {{id}}" {
		t.Errorf("got the tasks %+v", got)
	}
	upload := taskfile.Options{Task: "x", Rows: "-", RowsName: "mine.xlsx", Stdin: strings.NewReader(content), Sheet: "New"}
	mentions(t, refusal(t, upload), `mine.xlsx: has no sheet "New"`, `"Tasks", "Old" (hidden)`)
	mentions(t, refusal(t, taskfile.Options{Task: "{{id}}", Rows: write(t, "a.csv", "id\n1\n"), Sheet: "Old"}), "--sheet: needs a workbook")
}

func TestAnErrorInASheetOfTasksNamesItsRow(t *testing.T) {
	path := write(t, "a.xlsx", sheet("task|max_retries\n\nSell|many\nBuy||stray", "").zip(t))
	mentions(t, refusal(t, taskfile.Options{File: path}), `sheet "Data" row 3: max_retries`, `sheet "Data" cell C4: has "stray"`)
}

func TestASheetWithNoFileToAttachSaysSo(t *testing.T) {
	options := func(content parts) taskfile.Options {
		file := write(t, "job.yaml", "task: x\nattachments: '{{photo}}'\n")
		writeIn(t, filepath.Dir(file), "a.pdf", "%PDF-1.4\n%%EOF")
		return taskfile.Options{File: file, Rows: write(t, "a.xlsx", content.zip(t))}
	}
	withPicture := func(content parts) parts {
		content["xl/_rels/sheet0.xml.rels"] = `<Relationships><Relationship Type="x/drawing" Target="drawings/d.xml"/></Relationships>`
		content["xl/drawings/_rels/d.xml.rels"] = `<Relationships><Relationship Type="x/image" Target="../media/a.png"/></Relationships>`
		return content
	}
	const empty = "id|Photo\n1\n2| "
	_, notes := sheetRows(t, options(sheet(empty, "")))
	mentions(t, notes, `the column "photo" is empty in every row, so nothing is attached from it`)
	mentions(t, refusal(t, options(withPicture(sheet(empty, "")))), `the column "photo" is empty in every row`, "lie over the cells", "save each as a file")
	if _, notes := sheetRows(t, options(withPicture(sheet("id|photo\n1\n2|a.pdf", "")))); notes != "" {
		t.Errorf("a sheet with a logo and one file has the notes %q", notes)
	}
}
