package draft

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// These bound the work on a reply in which a model repeats itself without end.
const (
	maxBlocks = 32
	maxParses = 4
)

// A Block is a fenced block of a reply.
type Block struct {
	// Language is one name for all spellings of the block's label, or empty.
	Language string
	// Name is the file name on the fence, on the line above it or on the block's first line, or empty.
	// It is the model's text, so it is not safe to use as a path.
	Name string
	// Text is all that stands between the fences. See [Block.content].
	Text string
	// mentioned is set if Name is from a sentence, which may be about the file without presenting it.
	mentioned bool
	// start is the offset of the opening fence's line, and end the offset after the block.
	start, end int
}

// blockParser knows no inline markup, which cannot hold a block, and no HTML, so that a tag such
// as <answer> does not hide the fence on the next line.
var blockParser = parser.NewParser(parser.WithBlockParsers(
	util.Prioritized(parser.NewThematicBreakParser(), 1),
	util.Prioritized(shallow{parser.NewListParser()}, 2),
	util.Prioritized(parser.NewListItemParser(), 3),
	util.Prioritized(parser.NewCodeBlockParser(), 4),
	util.Prioritized(parser.NewATXHeadingParser(), 5),
	util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
	util.Prioritized(shallow{parser.NewBlockquoteParser()}, 7),
	util.Prioritized(parser.NewParagraphParser(), 8),
))

// shallow stops a container from nesting without limit, which takes quadratic time.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	const maxDepth = 16
	if len(pc.OpenedBlocks()) >= maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// Blocks returns the first blocks of reply, in order.
//
// Models nest fences of the same length, which Markdown does not allow. Where a block turns out to
// reach further than the parser thought, parsing starts again behind it.
func Blocks(reply string) []Block {
	var blocks []Block
	pending, parses := parseBlocks(reply, 0), 1
	for len(pending) > 0 && len(blocks) < maxBlocks {
		b := pending[0]
		pending = pending[1:]
		if opening, ok := openingFence(reply, b); ok {
			parsedEnd := b.end
			if b.Language == markdown {
				b.Text, b.end = wrapped(reply, opening)
			} else {
				b.Text, b.end = fenced(reply, opening)
			}
			if opening.end+len(b.Text) != max(parsedEnd, opening.end) && parses < maxParses {
				pending, parses = parseBlocks(reply, b.end), parses+1
			}
		}
		blocks = append(blocks, described(reply, b))
	}
	return blocks
}

// described adds what the lines around the opening fence say of a block.
func described(reply string, b Block) Block {
	b.Name, b.mentioned = nameOf(firstLine(reply[b.start:]), reply[:b.start], b.Text)
	if first := firstLine(b.Text); b.Language == "" && len(first) < len(b.Text) {
		b.Language = languages[strings.ToLower(strings.TrimSpace(first))]
	}
	return b
}

// openingFence returns the fence of a block whose lines are not indented. Some models start every
// reply with a space, which Markdown would take off each line of the code too.
func openingFence(reply string, b Block) (fence, bool) {
	indent := indentation(reply[b.start:])
	opening, ok := parseFence(reply, b.start+indent)
	if !ok || indent == 0 {
		return opening, ok
	}
	next := firstLine(reply[opening.end:])
	return opening, !isBlank(next) && next == strings.TrimLeft(next, " \t")
}

// parseBlocks returns the blocks from an offset on, as CommonMark sees them. Each one's end is that
// of its text.
func parseBlocks(reply string, from int) []Block {
	source := []byte(reply[from:])
	var blocks []Block
	// The walker returns no error.
	_ = ast.Walk(blockParser.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if fenced, ok := node.(*ast.FencedCodeBlock); ok && entering {
			start := strings.LastIndexByte(reply[:from+min(fenced.Pos(), len(source))], '\n') + 1
			b := Block{Language: labelLanguage(string(fenced.Language(source))), start: start, end: start}
			if lines := fenced.Lines(); lines.Len() > 0 {
				b.Text, b.end = string(lines.Value(source)), from+lines.At(lines.Len()-1).Stop
			}
			blocks = append(blocks, b)
		}
		if len(blocks) == maxBlocks {
			return ast.WalkStop, nil
		}
		return ast.WalkContinue, nil
	})
	return blocks
}
