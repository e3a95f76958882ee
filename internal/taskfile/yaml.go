package taskfile

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/redraft/redraft/internal/spec"
)

// YAML cannot be streamed, so its size is bounded: as text, as values, and as what its aliases
// stand for.
const (
	maxYAMLBytes    = 8 << 20
	maxYAMLMarks    = 500_000
	maxYAMLExpanded = 256 << 20
	valueWeight     = 64
)

// parseYAML returns the one document of src.
func parseYAML(src *source) (*value, error) {
	data, err := io.ReadAll(io.LimitReader(src.text(), maxYAMLBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxYAMLBytes || countMarks(data) > maxYAMLMarks {
		return nil, errors.New("is too large for YAML (8 MiB, or 500,000 lines and separators); use JSONL, which is streamed")
	}

	reader := yamlReader{src: src, lines: bytes.Split(data, []byte("\n")), anchors: map[*yaml.Node]anchor{}}
	top := &value{}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return top, nil
		} else if err != nil {
			return nil, explainYAML(err, reader.lines)
		}
		v, err := reader.read(doc.Content[0], 0)
		switch {
		case err != nil:
			return nil, err
		case v.kind == kindNull:
		case top.kind != kindNull:
			return nil, errorAt(v.line, `starts a second document; remove the "---" and make one list of the tasks`)
		default:
			top = v
		}
	}
}

// countMarks bounds the number of values before any is built, since each needs one of these.
func countMarks(data []byte) (count int) {
	for _, mark := range []string{"\n", "\r", ",", ":", "[", "{", "- ", "? "} {
		count += bytes.Count(data, []byte(mark))
	}
	return count
}

// A yamlReader turns nodes into values. An alias shares its anchor's value, but counts
// against the size limit as a copy would.
type yamlReader struct {
	src     *source
	lines   [][]byte
	anchors map[*yaml.Node]anchor
	weight  int
}

type anchor struct {
	value  *value
	weight int
}

func (r *yamlReader) read(node *yaml.Node, depth int) (*value, error) {
	if depth > maxDepth {
		return nil, errorAt(node.Line, "is nested more than %d levels deep", maxDepth)
	}
	if node.Kind == yaml.AliasNode {
		target, done := r.anchors[node.Alias]
		if r.weight += target.weight; !done || r.weight > maxYAMLExpanded {
			return nil, errorAt(node.Line, "has aliases that expand past the limit of 256 MiB; use defaults for what tasks share")
		}
		return target.value, nil
	}
	if node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str" {
		return nil, errorAt(node.Line, "YAML takes %s for a tag; put the text in quotes", spec.Quote(node.Tag))
	}

	before := r.weight
	r.weight += valueWeight + len(node.Value)
	v := &value{line: node.Line}
	var err error
	switch {
	case node.Kind == yaml.SequenceNode:
		err = r.list(v, node, depth)
	case node.Kind == yaml.MappingNode:
		err = r.object(v, node, depth)
	case node.Tag != "!!null":
		v.kind, v.text, v.unquoted = kindText, node.Value, node.Style == 0
		if comment := node.LineComment; node.Style == 0 && len(comment) > 1 && comment[1] != ' ' {
			r.src.notef("%s on line %d is a comment; put the text in quotes to keep it", spec.Quote(comment), node.Line)
		}
	}
	if node.Anchor != "" {
		r.anchors[node] = anchor{v, r.weight - before}
	}
	return v, err
}

func (r *yamlReader) list(v *value, node *yaml.Node, depth int) error {
	v.kind = kindList
	for _, child := range node.Content {
		item, err := r.read(child, depth+1)
		if err != nil {
			return err
		}
		v.items = append(v.items, item)
	}
	return nil
}

func (r *yamlReader) object(v *value, node *yaml.Node, depth int) error {
	v.kind = kindObject
	var merged []*value
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, child := node.Content[i], node.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			return errorAt(key.Line, "has a key that is not text; put a value that starts with {{ in quotes")
		}
		if key.Value == "check" && r.lostBang(child) {
			return errorAt(child.Line, `YAML drops the "!" that starts this command; put the command in quotes`)
		}
		item, err := r.read(child, depth+1)
		switch {
		case err != nil:
			return err
		case key.Tag != "!!merge":
			r.weight += valueWeight + len(key.Value)
			if node.Style&yaml.FlowStyle != 0 && child.Kind == yaml.ScalarNode && item.kind == kindNull {
				item.stray = r.lacksColon(key)
			}
			v.members = append(v.members, member{key.Value, key.Line, item})
		case item.kind == kindList:
			merged = append(merged, item.items...)
		default:
			merged = append(merged, item)
		}
	}
	if err := v.repeatedKey(); err != nil {
		return err
	}
	return merge(v, merged)
}

// lostBang finds `check: ! grep TODO`, which YAML reads as the opposite command. The node keeps no
// trace of it but its column.
func (r *yamlReader) lostBang(node *yaml.Node) bool {
	return strings.HasPrefix(r.written(node), "!")
}

// lacksColon reports whether a key in braces has no colon after it.
func (r *yamlReader) lacksColon(key *yaml.Node) bool {
	rest, found := strings.CutPrefix(r.written(key), key.Value)
	return found && strings.IndexAny(strings.TrimSpace(rest), ",}") == 0
}

// written returns the line from where a node without quotes starts, or "".
func (r *yamlReader) written(node *yaml.Node) string {
	if node.Style != 0 || node.Line > len(r.lines) {
		return ""
	}
	const farthest = 1024 // Keeps a file of one long line from taking quadratic time.
	if node.Column > farthest {
		return ""
	}
	line := r.lines[node.Line-1]
	chars := bytes.Runes(line[:min(len(line), farthest)])
	return string(chars[min(node.Column-1, len(chars)):])
}

// merge applies "<<": v gains the members that it lacks, from the first object that has them.
func merge(v *value, objects []*value) error {
	has := make(map[string]bool, len(v.members))
	for _, m := range v.members {
		has[m.key] = true
	}
	for _, object := range objects {
		if object.kind != kindObject {
			return errorAt(v.line, "<< merges objects, not %s", object.describe())
		}
		for _, m := range object.members {
			if !has[m.key] {
				has[m.key] = true
				v.members = append(v.members, m)
			}
		}
	}
	return nil
}
