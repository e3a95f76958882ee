package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/model"
)

// isolation leaves the CLI nothing but the prompt. Every flag is needed: with only --tools, hooks
// and MCP commands still run and CLAUDE.md is loaded. --bare would ignore the subscription's login.
var isolation = []string{
	"-p", "--safe-mode", "--restricted", "--tools", "", "--strict-mcp-config", "--setting-sources", "",
	"--disable-slash-commands", "--no-session-persistence", "--permission-mode", "dontAsk",
}

const (
	// defaultSystem is sent if the request has no system prompt, since the CLI would otherwise use its own
	// long one.
	defaultSystem = "Do what the message asks."
	// firstLine keeps a prompt that starts with a slash from passing for a command. The CLI derives its
	// first system block from the message's start, so a fixed start also lets calls share a cache entry.
	firstLine = "Respond to the following.\n\n"
	// maxSystemArgument is far below every platform's limit for a command line.
	maxSystemArgument = 4 << 10
	// leastThinking is the smallest thinking budget, in tokens, that the CLI asks for. The API refuses a
	// request whose max_tokens is not above it.
	leastThinking = 1024
)

// systemFilePath is beside the CLI's working folder, which stays empty.
var systemFilePath = filepath.Join("..", "system.txt")

// efforts are the levels that the CLI takes. Any other is dropped, as a refused parameter is.
var efforts = []string{"low", "medium", "high", "xhigh", "max"}

// An invocation is the input of one run of the CLI.
type invocation struct {
	args  []string
	env   []string
	stdin []byte
	// attachments fill the placeholders in stdin.
	attachments []model.Attachment
	// systemFile is the text to write to systemFilePath, if any.
	systemFile string
}

func (m *Model) invocation(request model.Request) invocation {
	in := invocation{args: slices.Clone(isolation), stdin: userLine(request), attachments: request.Attachments}
	if system := cmp.Or(strings.TrimSpace(request.System), defaultSystem); !m.program.viaShell() && fitsArgument(system) {
		in.args = append(in.args, "--system-prompt", system)
	} else {
		in.args, in.systemFile = append(in.args, "--system-prompt-file", systemFilePath), system
	}
	in.args = append(in.args, "--model", m.name)
	if request.UserSchema && len(request.Schema) > 0 {
		// One turn, because the caller judges the answer and the CLI's own retries would be paid for too.
		// Only the stream has the answer's exact digits.
		in.args = append(in.args, "--max-turns", "1", "--include-partial-messages")
		in.env = append(in.env, "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1")
	} else {
		in.args = append(in.args, "--max-turns", "3")
	}
	if len(request.Schema) > 0 {
		in.args = append(in.args, "--json-schema", m.program.jsonArgument(request.Schema))
	}
	if len(request.Attachments) > 0 { // Only the replay shows an image that the CLI dropped.
		in.args = append(in.args, "--replay-user-messages")
	}
	if slices.Contains(efforts, request.ReasoningEffort) {
		in.args = append(in.args, "--effort", request.ReasoningEffort)
	}
	if request.MaxTokens > 0 {
		in.env = append(in.env, "CLAUDE_CODE_MAX_OUTPUT_TOKENS="+strconv.Itoa(request.MaxTokens))
		if request.MaxTokens <= leastThinking {
			in.env = append(in.env, "MAX_THINKING_TOKENS=0")
		}
	}
	in.args = append(in.args, "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
	return in
}

// fitsArgument reports whether text reaches the CLI intact on a command line, and as no flag.
func fitsArgument(text string) bool {
	odd := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	return len(text) <= maxSystemArgument && text[0] != '-' && utf8.ValidString(text) && !strings.ContainsFunc(text, odd)
}
