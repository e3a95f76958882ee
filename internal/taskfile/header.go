package taskfile

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	maxTitles  = 10 // Lines with text above a header.
	sampleSize = 30
)

// sepLine is how a file tells Excel its delimiter.
var sepLine = regexp.MustCompile(`(?i)^"?sep=([^"\r\n])"?[,;\t]*(\r|\n|$)`)

// A layout is one reading of the top of a table.
type layout struct {
	dialect
	stated  bool     // A sep= line gives the delimiter.
	sample  []record // The first records that are not blank.
	sampled int      // The bytes of text in sample.
	header  int      // In sample. Those before it are titles.
	score   int      // How many of the names that are looked for the header has.
}

// findLayout picks the delimiter and the header. Shape alone cannot tell a title from the header
// of one column, so the header is the record with the most of the names that the caller looks for.
func findLayout(src *source, score func(record) int) (layout, error) {
	if src.sheet != nil {
		return findSheetLayout(src, score)
	}
	delimiters := []string{",", ";", "\t", "|"}
	if ext := extension(src.name); ext != ".csv" && ext != "" {
		delimiters = []string{"\t", ",", ";", "|"}
	}
	stated := sepLine.FindStringSubmatch(src.head())
	if stated != nil {
		delimiters = stated[1:2]
	}

	var best layout
	var firstErr error
	for i, delimiter := range delimiters {
		l := layout{dialect: dialect{delimiter: delimiter}, stated: stated != nil}
		if err := l.takeSample(src); i == 0 {
			firstErr = err
		}
		if len(l.sample) == 0 {
			continue
		}
		if l.pickHeader(score); best.sample == nil || l.beats(best) {
			best = l
		}
	}
	if best.sample == nil {
		return best, errors.Join(firstErr, errors.New("has no header"))
	}
	best.prose = best.delimiter == "," && len(best.columns().cells) == 1
	return best, nil
}

// takeSample reads up to the first error, which may only mean that the delimiter is wrong.
func (l *layout) takeSample(src *source) error {
	records := newRecordReader(src, l.dialect)
	if l.stated {
		_, _ = records.lines.next() // The line is there: it was matched.
	}
	for {
		rec, err := records.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if rec.filled() > 0 && !l.addToSample(rec) {
			return nil
		}
	}
}

// addToSample reports whether there is room for more.
func (l *layout) addToSample(rec record) bool {
	l.sample = append(l.sample, rec)
	for _, c := range rec.cells {
		l.sampled += len(c.text)
	}
	return len(l.sample) < sampleSize && l.sampled < 1<<20
}

func (l layout) columns() record { return l.sample[l.header] }

func (l *layout) pickHeader(score func(record) int) {
	candidates := l.sample[:min(len(l.sample), maxTitles+1)]
	widest := 0
	for i, rec := range candidates {
		// A title such as "Product" can itself be a name. Then the header stands out: right under it, or
		// by being wider than all above. A sentence with commas is no wider.
		s, before := score(rec), l.columns()
		underTitle := i == l.header+1 && (before.filled() < rec.filled() || rec.apartFrom(before) && s >= l.score)
		wider := rec.filled() > widest && !rec.padded() && s >= l.score
		if s > 0 && (l.score == 0 || wider || underTitle && (before.filled() == 1 || s > l.score)) {
			l.header, l.score = i, s
		}
		widest = max(widest, rec.filled())
	}
	if l.score == 0 {
		l.header = max(0, slices.IndexFunc(candidates, func(rec record) bool { return rec.filled() > 1 }))
		if !l.plainTitles() || l.regular() < len(l.sample)-l.header {
			l.header = 0
		}
	}
}

// regular counts the records from the header on that are as wide as it, if it has several cells.
// A row of a sheet has no delimiters to count, so it always fits.
func (l layout) regular() (count int) {
	width := len(l.columns().cells)
	for _, rec := range l.sample[l.header:] {
		if width > 1 && (len(rec.cells) == width || rec.inSheet) {
			count++
		}
	}
	return count
}

func (l layout) beats(other layout) bool {
	if l.score != other.score {
		return l.score > other.score
	}
	return l.regular() > other.regular()
}

// plainTitles reports whether the lines above the header can be told from data: an empty line
// sets them apart, or they are narrower. A title's commas have a space after them.
// Otherwise they may be rows of a sheet that was sorted together with its header.
func (l layout) plainTitles() bool {
	if l.header == 0 {
		return true
	}
	header, titles := l.columns(), l.sample[:l.header]
	last := titles[len(titles)-1]
	width := func(title record) int {
		if title.padded() && !header.padded() {
			return 1
		}
		return title.filled()
	}
	if header.apartFrom(last) || len(titles) == 1 && width(last) == 1 {
		return true
	}
	return !slices.ContainsFunc(titles, func(title record) bool {
		return width(title) >= header.filled() && !strings.HasPrefix(title.cells[0].text, "#")
	})
}
