package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
)

var verdictSchema = json.RawMessage(`{"type": "object", "required": ["approved"], "properties": {
	"approved": {"type": "boolean", "description": "100% right & \"done\" (é 🙂) <a|b> ^!"}, "note": {"type": "string"}}}`)

// TestMain makes the test program a stand-in claude when STAND_IN names a part for it.
func TestMain(m *testing.M) {
	switch os.Getenv("STAND_IN") {
	case "":
		os.Exit(m.Run())
	case "echo":
		printView()
	case "hang":
		time.Sleep(time.Minute)
	case "linger":
		fmt.Print(os.Getenv("STAND_IN_STDOUT"))
		time.Sleep(time.Hour)
	case "fail once":
		if os.Mkdir(filepath.Join(os.Getenv("HOME"), "started"), 0o700) == nil {
			fmt.Fprint(os.Stderr, "The configuration file is corrupted")
			os.Exit(1)
		}
		printView()
	case "print":
		stdout := os.Getenv("STAND_IN_STDOUT")
		if os.Args[1] == "auth" {
			stdout = os.Getenv("STAND_IN_AUTH")
		}
		fmt.Print(stdout)
		fmt.Fprint(os.Stderr, os.Getenv("STAND_IN_STDERR"))
		code, _ := strconv.Atoi(os.Getenv("STAND_IN_EXIT"))
		os.Exit(code)
	}
}

// A view is what the stand-in was given.
type view struct {
	Args, Env         []string
	Stdin, SystemFile string
	Folder            string
	Files             int
}

func printView() {
	stdin, _ := io.ReadAll(os.Stdin)
	system, _ := os.ReadFile(systemFilePath)
	folder, _ := os.Getwd()
	files, _ := os.ReadDir(".")
	seen, _ := json.Marshal(view{os.Args[1:], os.Environ(), string(stdin), string(system), folder, len(files)})
	text, _ := json.Marshal(string(seen))
	fmt.Printf(`{"type":"result","stop_reason":"end_turn","result":%s,"structured_output":%s}`, text, seen)
}

func standIn(t *testing.T, config Config, env ...string) *Model {
	t.Helper()
	var err error
	if config.Bin, err = os.Executable(); err != nil {
		t.Fatal(err)
	}
	// The last two keep a build with -race from sleeping at its exit, and one with -cover from warning.
	config.Env = append(config.Env, "HOME="+t.TempDir(), "GORACE=atexit_sleep_ms=0", "GOCOVERDIR="+t.TempDir())
	config.Env = append(config.Env, env...)
	m, err := New(config, "sonnet")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func printing(t *testing.T, config Config, stdout, stderr string, exit int) *Model {
	t.Helper()
	return standIn(t, config, "STAND_IN=print", "STAND_IN_STDOUT="+stdout, "STAND_IN_STDERR="+stderr, "STAND_IN_EXIT="+strconv.Itoa(exit))
}

func classified(t *testing.T, err error) *model.Error {
	t.Helper()
	problem, ok := errors.AsType[*model.Error](err)
	if !ok {
		t.Fatalf("got %v, want a classified error", err)
	}
	return problem
}
