package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes  = 1 << 20
	maxReferences = 16
)

// A dotenv is the assignments of a .env file, by name. Each line is parsed alone and only when it is
// needed, so that one which another program understands spoils no other.
type dotenv map[string]assignment

type assignment struct {
	line int
	// raw is all that follows the equals sign.
	raw string
}

var (
	assignmentLine = regexp.MustCompile(`^\s*(?:export\s+)?([A-Za-z_]\w*)\s*[=:]\s*(.*)$`)
	words          = regexp.MustCompile(`\w+`)
	// reference is ${NAME} anywhere, or a whole value of $NAME. Any other $ is part of a password.
	reference = regexp.MustCompile(`\$\{[^}]*\}|^\$[A-Z_][A-Z0-9_]*$`)
)

// readDotenv returns no assignments if path is missing or is no file: Python users often give the
// name to a folder. skipped describes each line that names a setting in another syntax, such as a Windows
// shell's, whose rules for quotes and variables differ.
func readDotenv(path string) (file dotenv, skipped []string, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode().IsRegular():
		return nil, nil, nil
	case err != nil:
		return nil, nil, err
	case info.Size() > maxFileBytes:
		return nil, nil, errors.New("it is larger than 1 MiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	// Windows editors write a byte order mark, and PowerShell's > writes UTF-16.
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, nil, err
	}
	file = dotenv{}
	// Dropping NULs also reads what PowerShell's >> adds, in UTF-16, to a UTF-8 file.
	for i, line := range strings.Split(strings.ReplaceAll(string(data), "\x00", ""), "\n") {
		if match := assignmentLine.FindStringSubmatch(line); match != nil {
			file[match[1]] = assignment{line: i + 1, raw: strings.TrimSpace(match[2])}
		} else if name := settingIn(line); name != "" {
			skipped = append(skipped, fmt.Sprintf("%s in .env line %d; write the line as %[1]s=value, with nothing before the name", name, i+1))
		}
	}
	return file, skipped, nil
}

// settingIn returns the first setting that a line names outside a comment, or "".
func settingIn(line string) string {
	code, _, _ := strings.Cut(line, "#")
	for _, word := range words.FindAllString(strings.ToUpper(code), -1) {
		if slices.ContainsFunc(variables, func(v variable) bool { return v.name == word }) {
			return word
		}
	}
	return ""
}

// lookup returns a name's value, or "" if it has none. A reference is filled in from this file only,
// never from the environment, and only once. An error never quotes the line, which may hold a key.
func (d dotenv) lookup(name string) (string, error) {
	a := d[name]
	text, ok := a.literal()
	if !ok {
		return "", fmt.Errorf("%s in .env line %d: its quotes do not match; write %s=value on one line", name, a.line, name)
	}
	if strings.HasPrefix(a.raw, "'") {
		return text, nil
	}
	references := 0
	text = reference.ReplaceAllStringFunc(text, func(match string) string {
		if references++; references > maxReferences {
			ok = false
			return ""
		}
		other := strings.Trim(match, "${}")
		filled, _ := d[other].literal()
		ok = ok && filled != "" && !reference.MatchString(filled)
		return filled
	})
	if !ok {
		return "", fmt.Errorf("%s in .env line %d: it refers to a variable that the file does not spell out, and the environment "+
			"is not used for that; write the value itself, in single quotes if it holds a $", name, a.line)
	}
	return text, nil
}

// literal removes quotes, escapes and a comment.
func (a assignment) literal() (string, bool) {
	if a.raw == "" || a.raw[0] == '#' {
		return "", true
	}
	// A NUL hides each $ from godotenv, which would drop the references that it cannot fill.
	raw := a.raw
	if raw[0] != '\'' {
		raw = strings.ReplaceAll(raw, `\$`, "$")
	}
	values, err := godotenv.Unmarshal("V=" + strings.ReplaceAll(raw, "$", "\x00"))
	return strings.ReplaceAll(values["V"], "\x00", "$"), err == nil && len(values) == 1
}
