package workbook

import (
	"cmp"
	"encoding/xml"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// maxCodeBytes is room for the 255 characters that Excel allows in a number format.
const maxCodeBytes = 1024

// builtInCodes are the number formats that a workbook names only by their ids. Excel shows some of the dates
// by the reader's region. Those are written year first here, which has only one reading.
var builtInCodes = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00",
	5: `"$"#,##0;\("$"#,##0\)`, 6: `"$"#,##0;\("$"#,##0\)`,
	7: `"$"#,##0.00;\("$"#,##0.00\)`, 8: `"$"#,##0.00;\("$"#,##0.00\)`,
	9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
	18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd hh:mm", 32: "h:mm", 33: "h:mm:ss",
	37: `#,##0;\(#,##0\)`, 38: `#,##0;\(#,##0\)`, 39: `#,##0.00;\(#,##0.00\)`, 40: `#,##0.00;\(#,##0.00\)`,
	41: `#,##0;\(#,##0\);"-"`, 42: `"$"#,##0;"$"\(#,##0\);"$-"`,
	43: `#,##0.00;\(#,##0.00\);"-"`, 44: `"$"#,##0.00;"$"\(#,##0.00\);"$-"`,
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
}

func builtInCode(id int) string {
	code, listed := builtInCodes[id]
	if isAsianDate := 27 <= id && id <= 36 || 50 <= id && id <= 58; isAsianDate && !listed {
		return "yyyy-mm-dd"
	}
	return code
}

// readFormats lists the number format of each cell style.
func readFormats(files archive, part string) (formats []numberFormat, err error) {
	if part == "" {
		return nil, nil
	}
	codes, parsed := map[int]string{}, map[int]numberFormat{}
	err = files.eachElement(part, func(parent string, e xml.StartElement) {
		id, _ := strconv.Atoi(attribute(e, "numFmtId")) // A style without one is General.
		switch code := attribute(e, "formatCode"); {
		case parent == "numFmts" && len(code) <= maxCodeBytes:
			codes[id] = code
		case parent == "cellXfs" && len(formats) <= excelize.MaxCellStyles:
			if _, known := parsed[id]; !known {
				parsed[id] = parseFormat(cmp.Or(codes[id], builtInCode(id)))
			}
			formats = append(formats, parsed[id])
		}
	})
	return formats, err
}
