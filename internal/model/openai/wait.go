package openai

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxWait bounds a stated wait, so that a nonsensical one cannot park an account for good.
const maxWait = 7 * 24 * time.Hour

var (
	// waitPhrase finds "try again in 6m0s", "retry after 20 seconds" and "retryDelay": "26s".
	waitPhrase = regexp.MustCompile(`(?:(?:again|retry|retrying|resets?) (?:in|after)|wait(?: for)?|retrydelay":) ?"?` +
		`((?:\d+(?:\.\d+)? ?(?:ms|milli|s|m|h|d)[a-z]* ?)+)`)
	waitPart = regexp.MustCompile(`(\d+(?:\.\d+)?) ?(ms|milli|s|m|h|d)`)
	// waitField finds a header that a gateway copied into the body, or a field of that name.
	waitField  = regexp.MustCompile(`"retry[-_]after(?:_seconds)?": ?"?(\d+(?:\.\d+)?)`)
	resetField = regexp.MustCompile(`"x-ratelimit-reset": ?"?(\d+)`)

	units = map[string]time.Duration{
		"ms": time.Millisecond, "milli": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// statedWait returns how long the server asked to be left alone, or zero if it did not say.
func statedWait(p problem) time.Duration {
	return min(maxWait, cmp.Or(
		duration(p.header.Get("Retry-After-Ms"), time.Millisecond),
		duration(p.header.Get("Retry-After"), time.Second),
		untilDate(p.header),
		waitInBody(p.maskedBody),
		untilReset(p),
	))
}

// untilDate reads a Retry-After date against the server's own clock, since ours may differ.
func untilDate(header http.Header) time.Duration {
	until, err := http.ParseTime(header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	return max(until.Sub(serverTime(header)), 0)
}

func serverTime(header http.Header) time.Time {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}

// untilReset reads X-RateLimit-Reset, which OpenRouter gives in Unix milliseconds, and others in Unix
// seconds or as seconds to wait. It comes with other errors too, so it counts only for a limit that is used up.
func untilReset(p problem) time.Duration {
	const firstUnixSecond, firstUnixMilli = 1e9, 1e12
	value := p.header.Get("X-RateLimit-Reset")
	if field := resetField.FindStringSubmatch(p.maskedBody); field != nil {
		value = field[1]
	} else if left, _ := strconv.Atoi(p.header.Get("X-RateLimit-Remaining")); left > 0 {
		return 0
	}
	switch reset, _ := strconv.ParseInt(value, 10, 64); {
	case p.status != http.StatusTooManyRequests:
		return 0
	case reset >= firstUnixMilli:
		return max(time.UnixMilli(reset).Sub(serverTime(p.header)), 0)
	case reset >= firstUnixSecond:
		return max(time.Unix(reset, 0).Sub(serverTime(p.header)), 0)
	default:
		return duration(value, time.Second)
	}
}

func waitInBody(body string) time.Duration {
	if field := waitField.FindStringSubmatch(body); field != nil {
		return duration(field[1], time.Second)
	}
	var total time.Duration
	if phrase := waitPhrase.FindStringSubmatch(body); phrase != nil {
		for _, part := range waitPart.FindAllStringSubmatch(phrase[1], 4) {
			total += duration(part[1], units[part[2]])
		}
	}
	return total
}

func duration(number string, unit time.Duration) time.Duration {
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err == nil && count > 0 {
		return time.Duration(min(count*float64(unit), float64(maxWait))).Round(time.Millisecond)
	}
	return 0
}
