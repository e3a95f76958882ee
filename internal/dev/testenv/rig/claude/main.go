// Claude stands in for the Claude Code CLI. It asks the scripted models at ANTHROPIC_BASE_URL, and
// tells them which process it is and whose login it would use.
package main

import (
	"net/http"
	"os"
	"strconv"

	"github.com/redraft/redraft/internal/scripted"
)

type introducer struct{}

func (introducer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Claude-Pid", strconv.Itoa(os.Getpid()))
	request.Header.Set("Claude-Config-Dir", os.Getenv("CLAUDE_CONFIG_DIR"))
	return http.DefaultTransport.RoundTrip(request)
}

func main() {
	http.DefaultClient.Transport = introducer{}
	os.Exit(scripted.ClaudeMain(os.Args[1:], os.Stdin, os.Stdout, os.Getenv("ANTHROPIC_BASE_URL")))
}
