package taskfile_test

import (
	"archive/zip"
	"fmt"
	"maps"
	"strings"
	"testing"
)

// A tab is a sheet of a test workbook. Its rows are lines, with | between cells. A cell that starts
// with ~ is the rest of its XML, after the place, and a line that starts with ! is hidden.
type tab struct{ name, state, rows, merged string }

func (tab tab) xml() string {
	var out strings.Builder
	out.WriteString("<worksheet><sheetData>")
	for r, line := range strings.Split(tab.rows, "\n") {
		line, hidden := strings.CutPrefix(line, "!")
		fmt.Fprintf(&out, `<row r="%d" hidden="%t">`, r+1, hidden)
		for c, text := range strings.Split(line, "|") {
			rest, isXML := strings.CutPrefix(text, "~")
			if !isXML {
				rest = `t="inlineStr"><is><t>` + text + "</t></is>"
			}
			fmt.Fprintf(&out, `<c r="%c%d" %s</c>`, 'A'+c, r+1, rest)
		}
		out.WriteString("</row>")
	}
	out.WriteString("</sheetData><mergeCells>")
	for cells := range strings.FieldsSeq(tab.merged) {
		fmt.Fprintf(&out, `<mergeCell ref="%s"/>`, cells)
	}
	return out.String() + "</mergeCells></worksheet>"
}

type parts map[string]string

// book returns the parts of a workbook. The state "chart" makes a chart sheet.
func book(tabs ...tab) parts {
	all := parts{
		"_rels/.rels": `<Relationships><Relationship Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/><numFmt numFmtId="165" formatCode="#,##0.00\ &quot;€&quot;"/></numFmts>
			<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
			<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="9"/><xf numFmtId="14"/><xf numFmtId="165"/><xf numFmtId="7"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml": `<sst><si><t>plain</t></si><si> <r><rPr><b/></rPr><t>ri</t></r> <r><t>ch</t></r><rPh><t>guide</t></rPh></si></sst>`,
	}
	sheets, links := "", `<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/>`
	for i, tab := range tabs {
		kind := "worksheet"
		if tab.state == "chart" {
			kind = "chartsheet"
		}
		sheets += fmt.Sprintf(`<sheet name="%s" state="%s" r:id="r%d"/>`, tab.name, tab.state, i)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="x/%s" Target="sheet%[1]d.xml"/>`, i, kind)
		all[fmt.Sprintf("xl/sheet%d.xml", i)] = tab.xml()
	}
	all["xl/workbook.xml"] = "<workbook><sheets>" + sheets + "</sheets></workbook>"
	all["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	return all
}

func sheet(rows, merged string) parts { return book(tab{name: "Data", rows: rows, merged: merged}) }

// replacing returns a copy in which the first old of a part is changed.
func (all parts) replacing(part, old, with string) parts {
	changed := maps.Clone(all)
	changed[part] = strings.Replace(all[part], old, with, 1)
	return changed
}

func (all parts) zip(t testing.TB) string { return all.zipClaiming(t, "", 0) }

// zipClaiming gives one part a header that states a false size.
func (all parts) zipClaiming(t testing.TB, liar string, size uint64) string {
	t.Helper()
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range all {
		create, header := archive.CreateHeader, &zip.FileHeader{Name: name}
		if name == liar {
			create, header.UncompressedSize64, header.CompressedSize64 = archive.CreateRaw, size, uint64(len(content))
		}
		part, err := create(header)
		if err == nil {
			_, err = part.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
