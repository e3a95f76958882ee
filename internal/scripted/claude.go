package scripted

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
)

// ClaudeMain is the main function of a stand-in claude, and returns its exit code. args does not
// include the program's name. It sends the prompt to the [Server] at serverURL and prints the reply
// as the real CLI's events, priced like Sonnet.
//
// A Reply's Status becomes the CLI's error for it; a 429 with Retry-After, in seconds, is a usage
// limit that resets then. A Body with no Status is printed as it is, in place of the events.
func ClaudeMain(args []string, stdin io.Reader, stdout io.Writer, serverURL string) int {
	switch {
	case slices.Equal(args, []string{"--version"}):
		fmt.Fprintln(stdout, "2.1.328 (Claude Code, scripted)")
		return 0
	case slices.Equal(args, []string{"auth", "status"}):
		fmt.Fprintln(stdout, `{"loggedIn":true,"authMethod":"scripted"}`)
		return 0
	}
	request, err := claudeRequest(args, stdin)
	if err != nil {
		return printEvents(stdout, failure(http.StatusBadRequest, nil, err.Error()))
	}
	response, body, err := post(serverURL, request)
	if err != nil {
		return printEvents(stdout, failure(http.StatusBadGateway, nil, err.Error()))
	}

	var reply chatResponse
	err = json.Unmarshal(body, &reply)
	switch {
	case response.StatusCode != http.StatusOK:
		return printEvents(stdout, failure(response.StatusCode, response.Header, reply.Error.Message))
	case err != nil || len(reply.Choices) == 0:
		fmt.Fprintf(stdout, "%s\n", body)
		return 0
	default:
		return printEvents(stdout, answer(reply, request.ResponseFormat != nil))
	}
}

func claudeRequest(args []string, stdin io.Reader) (chatRequest, error) {
	var line struct {
		Message chatMessage `json:"message"`
	}
	if err := json.NewDecoder(stdin).Decode(&line); err != nil {
		return chatRequest{}, fmt.Errorf("reading the prompt: %w", err)
	}
	system := flagValue(args, "--system-prompt")
	if path := flagValue(args, "--system-prompt-file"); path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			return chatRequest{}, err
		}
		system = string(text)
	}
	request := chatRequest{Model: flagValue(args, "--model"), Messages: []chatMessage{{"system", content{text: system}}, line.Message}}
	if schema := flagValue(args, "--json-schema"); schema != "" {
		request.ResponseFormat = &responseFormat{Type: "json_schema"}
		if slices.Contains(args, "--include-partial-messages") { // Redraft asks for them only with a task's schema.
			request.ResponseFormat.JSONSchema = namedSchema{outputSchema, json.RawMessage(schema)}
		}
	}
	return request, nil
}

func flagValue(args []string, flag string) string {
	if i := slices.Index(args, flag); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

// A rawResponse is the part of an HTTP response that outlives its body.
type rawResponse struct {
	StatusCode int
	Header     http.Header
}

func post(serverURL string, chat chatRequest) (rawResponse, []byte, error) {
	payload, _ := json.Marshal(chat) // It holds only strings and valid JSON.
	request, err := http.NewRequest(http.MethodPost, serverURL+"/chat/completions", bytes.NewReader(payload))
	if err != nil {
		return rawResponse{}, nil, err
	}
	request.Header.Set("User-Agent", claudeAgent)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return rawResponse{}, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return rawResponse{response.StatusCode, response.Header}, body, err
}
