package settings

import (
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/model/provider"
)

// MaxConcurrency bounds the concurrency settings, so that a typo cannot start a million goroutines.
const MaxConcurrency = 100_000

// parse returns the zero value for a variable that is unset or that convert refuses.
func parse[T any](r *reader, name, want string, convert func(string) (T, bool)) T {
	var zero T
	text := r.Text(name)
	if text == "" {
		return zero
	}
	converted, ok := convert(text)
	if !ok {
		r.Reject(name, want)
		return zero
	}
	return converted
}

func (r *reader) count(name string) int {
	return parse(r, name, "a whole number from 1 to 100000", func(text string) (int, bool) {
		count, err := strconv.Atoi(text)
		return count, err == nil && count >= 1 && count <= MaxConcurrency
	})
}

func (r *reader) rate(name string) float64 {
	return parse(r, name, "a number of calls a minute, or 0 for no limit", amount)
}

func (r *reader) Share(name string, unset float64) float64 {
	if r.Text(name) == "" {
		return unset
	}
	return parse(r, name, "a share from 0 to below 1, such as 0.1", func(text string) (float64, bool) {
		share, ok := amount(text)
		return share, ok && share < 1
	})
}

// duration takes a bare number as seconds.
func (r *reader) duration(name string) time.Duration {
	return parse(r, name, "a time such as 90s or 10m", func(text string) (time.Duration, bool) {
		if _, bare := amount(text); bare {
			text += "s"
		}
		duration, err := time.ParseDuration(text)
		return duration, err == nil && duration > 0
	})
}

// age refuses zero and a bare number, since a wrong guess at either would delete someone's results.
func (r *reader) age(name string) time.Duration {
	return parse(r, name, "a time above 0 with its unit, such as 30d or 12h", func(text string) (time.Duration, bool) {
		age, err := ParseDuration(text)
		return age, err == nil && age > 0
	})
}

// ParseDuration is [time.ParseDuration], and also takes whole days, as in 30d.
func ParseDuration(text string) (time.Duration, error) {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			text = strconv.FormatUint(24*n, 10) + "h"
		}
	}
	return time.ParseDuration(text)
}

// namespace refuses braces, which would break Redis's hash tag.
func (r *reader) namespace(name string) string {
	return parse(r, name, "a name without spaces or braces", func(text string) (string, bool) {
		return text, printable(text) == text && !strings.ContainsAny(text, " {}")
	})
}

func (r *reader) httpURL(name string) string {
	return parse(r, name, "a URL such as http://localhost:8080/v1", func(text string) (string, bool) {
		address, err := url.Parse(text)
		return text, err == nil && address.Hostname() != "" && (address.Scheme == "http" || address.Scheme == "https")
	})
}

// folders splits a list as PATH is split.
func (r *reader) folders(name string) []string {
	if r.Text(name) == "" {
		return nil
	}
	return slices.DeleteFunc(filepath.SplitList(r.Text(name)), func(folder string) bool { return folder == "" })
}

func (r *reader) prices(name string) map[string]provider.Price {
	const want = "MODEL=IN/OUT,... in dollars a million tokens, such as small=0.1/0.5,large=2/10"
	return parse(r, name, want, func(text string) (map[string]provider.Price, bool) {
		prices := map[string]provider.Price{}
		for entry := range strings.SplitSeq(text, ",") {
			if strings.TrimSpace(entry) == "" {
				continue
			}
			model, pair, _ := strings.Cut(entry, "=")
			in, out, _ := strings.Cut(pair, "/")
			input, inputOK := amount(in)
			output, outputOK := amount(out)
			if model = strings.TrimSpace(model); model == "" || !inputOK || !outputOK {
				return nil, false
			}
			prices[model] = provider.Price{Input: input, Output: output}
		}
		return prices, true
	})
}

// amount parses a finite number that is not negative.
func amount(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number, err == nil && number >= 0 && !math.IsInf(number, 0)
}
