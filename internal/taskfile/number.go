package taskfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/redraft/redraft/tasks"
)

var (
	decimal = regexp.MustCompile(`^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$`)
	// grouped is a number with marks between its thousands, and groupedOrDecimal one whose only mark could
	// as well be a decimal point or comma.
	grouped          = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|([\pZ'’_]\d{3})+)$`)
	groupedOrDecimal = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
)

// asFloat takes a decimal point or a decimal comma.
func (v *value) asFloat() (float64, error) {
	text := strings.TrimSpace(v.text)
	if groupedOrDecimal.MatchString(text) && strings.Contains(text, ",") {
		return 0, ambiguous(text)
	}
	number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !decimal.MatchString(text) {
		return 0, want("a number", v)
	}
	return number, nil
}

// ParseBudget reads an amount in dollars as a task file's budget is read.
func ParseBudget(text string) (float64, error) {
	return (&value{kind: kindText, text: text}).asBudget()
}

// asBudget refuses zero, which people write both for "no limit" and for "spend nothing".
func (v *value) asBudget() (float64, error) {
	dollars, err := v.asFloat()
	if err == nil && dollars == 0 {
		err = errors.New("is 0, which would mean no limit; give the most to spend in dollars, or leave it out")
	}
	return dollars, err
}

// asInt accepts 3.0, which is how data tools write whole numbers in a column that has empty cells,
// and 4,096, which can only be the whole number 4096.
func (v *value) asInt() (int, error) {
	text := strings.TrimSpace(v.text)
	if v.kind == kindText && grouped.MatchString(text) {
		if groupedOrDecimal.MatchString(text) && strings.HasSuffix(text, "000") {
			return 0, ambiguous(text)
		}
		text = digits(text)
	}
	number, err := (&value{text: text}).asFloat()
	if err != nil || number != math.Trunc(number) {
		return 0, want("a whole number", v)
	}
	if math.Abs(number) > math.MaxInt32 {
		return 0, fmt.Errorf("%s is too large", v.describe())
	}
	return int(number), nil
}

func ambiguous(text string) error {
	small := strings.TrimSuffix(strings.TrimRight(strings.Replace(text, ",", ".", 1), "0"), ".")
	return fmt.Errorf("%q could be %s or %s; write the one that you mean", text, digits(text), small)
}

func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

// asDuration takes "90s", "1m 30s", or a bare number of seconds. It refuses zero, which a task
// would take for the default.
func (v *value) asDuration() (tasks.Duration, error) {
	text := strings.ToLower(strings.Join(strings.Fields(v.text), ""))
	if seconds, err := v.asFloat(); err == nil {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return 0, want("a duration, such as 90s or 5m", v)
	}
	if duration == 0 {
		return 0, errors.New("is 0, but there is always a limit; give a time up to 24h, or leave it out")
	}
	return tasks.Duration(duration), nil
}
