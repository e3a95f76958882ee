package dashboard

import (
	"strings"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

// mostColumns is how many of a table's columns the form shows. A task can use the others too.
const mostColumns = 100

// An uploadedTable is what the form shows of its file.
type uploadedTable struct {
	taskfile.Outline
	Name     string
	Problems []formProblem
	Sheets   []string
	// Encodings is empty unless the file is text in something other than UTF-8.
	Encodings []encodingChoice
	Encoding  string
}

type encodingChoice struct{ Name, Label string }

// encodingChoices are those in which spreadsheet programs save CSV.
var encodingChoices = []encodingChoice{
	{"", "Automatic"}, {"windows-1256", "Arabic"}, {"windows-1257", "Baltic"}, {"windows-1250", "Central European"},
	{"gb18030", "Chinese, simplified"}, {"big5", "Chinese, traditional"}, {"windows-1251", "Cyrillic"}, {"windows-1253", "Greek"},
	{"windows-1255", "Hebrew"}, {"shift_jis", "Japanese"}, {"euc-kr", "Korean"}, {"windows-874", "Thai"}, {"windows-1254", "Turkish"},
	{"windows-1258", "Vietnamese"}, {"windows-1252", "Western"}, {"macintosh", "Western, from a Mac"},
}

func (f savedForm) upload() taskfile.Upload {
	return taskfile.Upload{Name: f.file.name, Data: f.file.data, Sheet: f.values.Get("sheet"), Encoding: f.values.Get("encoding")}
}

func (f savedForm) table() *uploadedTable {
	upload := f.upload()
	outline, err := upload.Outline(tasks.Spec{Task: f.values.Get("task")})
	table := &uploadedTable{Outline: outline, Name: upload.Name, Problems: problemsOf(err), Sheets: upload.Sheets(), Encoding: upload.Encoding}
	for i, note := range table.Notes {
		table.Notes[i] = inFormWords(note)
	}
	for i, row := range table.First {
		table.First[i] = row[:min(len(row), mostColumns)]
	}
	if table.Sheets == nil && !utf8.Valid(upload.Data) {
		table.Encodings = encodingChoices
	}
	return table
}

// A tableColumn is a column with the placeholder that stands for it. That is empty if the name has a brace.
type tableColumn struct{ Name, Placeholder string }

// Columns lists the columns of the first row.
func (t uploadedTable) Columns() (all []tableColumn) {
	if len(t.First) == 0 {
		return nil
	}
	for _, cell := range t.First[0] {
		column := tableColumn{Name: cell.Column}
		if !strings.ContainsAny(cell.Column, "{}") {
			column.Placeholder = "{{" + strings.Join(strings.Fields(cell.Column), " ") + "}}"
		}
		all = append(all, column)
	}
	return all
}

// Sample has the first rows' values under [uploadedTable.Columns]. Rows from JSON may order theirs differently.
func (t uploadedTable) Sample() (rows [][]string) {
	for _, row := range t.First {
		byColumn := map[string]string{}
		for _, cell := range row {
			byColumn[cell.Column] = cell.Value
		}
		var values []string
		for _, cell := range t.First[0] {
			values = append(values, byColumn[cell.Column])
		}
		rows = append(rows, values)
	}
	return rows
}

// WorthATrial is false for a table that a trial would finish.
func (t uploadedTable) WorthATrial() bool { return t.Count > trialRows }
