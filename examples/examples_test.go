// Package examples_test runs the commands in README.md against scripted models.
package examples_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestMain(m *testing.M) { rig.Main(m) }

// An example is a copy of one folder, in a rig of its own.
type example struct {
	*rig.Rig
	t        *testing.T
	commands []string
}

var tests = map[string]func(*testing.T, example){
	"approval": testApproval,
	"batch":    testBatch,
	"coding":   testCoding,
	"library":  testLibrary,
	"pipeline": testPipeline,
	"project":  testProject,
	"rows":     testRows,
	"sheet":    testSheet,
}

func TestEveryExample(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() {
			if !slices.Contains([]string{"README.md", "examples_test.go"}, name) && name[0] != '.' {
				t.Errorf("%s is in no example's folder, so nothing runs it", name)
			}
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if tests[name] == nil {
				t.Fatal("this example has no test; add one to tests")
			}
			tests[name](t, open(t, name))
		})
	}
}

func open(t *testing.T, name string) example {
	e := example{Rig: rig.New(t), t: t, commands: commandsFor(t, name)}
	if err := os.CopyFS(e.Dir, os.DirFS(name)); err != nil {
		t.Fatal(err)
	}
	// Someone may have run the example in the checkout.
	if err := os.RemoveAll(e.Path("generated")); err != nil {
		t.Fatal(err)
	}
	return e
}

// commandsFor returns the lines of the shell block under an example's heading.
func commandsFor(t *testing.T, name string) []string {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(strings.ReplaceAll(string(readme), "\r", ""), "\n## "+name+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	block := regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindStringSubmatch(section)
	if block == nil {
		t.Fatalf("README.md has no commands under \"## %s\"", name)
	}
	return strings.Split(block[1], "\n")
}

// run runs the example's commands, and wants an exit code for each.
func (e example) run(codes ...int) []rig.Result {
	e.t.Helper()
	if len(codes) != len(e.commands) {
		e.t.Fatalf("README.md has %d commands, and the test expects %d", len(e.commands), len(codes))
	}
	var results []rig.Result
	for i, command := range e.commands {
		words := strings.Fields(command)
		if words[0] == "redraft" {
			words[0] = rig.Program(e.t, "redraft")
		}
		results = append(results, e.Launch(e.Command(words[0], words[1:]...)).Wait().Exits(codes[i]))
	}
	return results
}

// draftWith has the worker answer with a function of its call, and the reviewer approve.
func (e example) draftWith(draft func(rig.Call) string) {
	e.Script(func(_ context.Context, call rig.Call) scripted.Reply {
		if call.WantsVerdict {
			return call.Oblige()
		}
		return scripted.Reply{Text: draft(call)}
	})
}

func echo(call rig.Call) string { return call.Prompt }

func (e example) wantFile(name string, texts ...string) {
	e.t.Helper()
	content := e.ReadFile("generated/" + name)
	for _, text := range texts {
		if !strings.Contains(content, text) {
			e.t.Errorf("%s lacks %q:\n%s", name, text, content)
		}
	}
}

func testBatch(t *testing.T, e example) {
	e.run(0, 0)[1].Prints("Release note", "Error message", "Subject lines")
	if counts := e.Batch("last").Counts; counts[tasks.Approved] != 2 || counts[tasks.Completed] != 1 {
		t.Errorf("the counts are %v, want 2 approved and 1 completed", counts)
	}
}

// Each draft repeats its prompt, so a file shows all that its step received.
func testPipeline(_ *testing.T, e example) {
	e.draftWith(func(call rig.Call) string { return strings.ReplaceAll(call.Prompt, "```", "") })
	e.run(0)
	e.wantFile("schema.sql", "Design a SQLite schema")
	e.wantFile("queries.sql", "Write queries", "Design a SQLite schema")
	e.wantFile("seed.sql", "Write INSERT", "Design a SQLite schema")
	e.wantFile("guide.md", "Explain", "Write queries", "Write INSERT")
}

func testRows(_ *testing.T, e example) {
	e.draftWith(echo)
	e.run(0)
	e.wantFile("0071.md", "Dining chair", "45 × 50 × 82 cm")
	e.wantFile("0072.md", "Linen shade, brass foot")
	e.wantFile("0105.md", "Café mug")
	e.wantFile("0230.md", "Merino wool")
}

// Each draft counts the pictures that came with its prompt.
func testSheet(t *testing.T, e example) {
	e.draftWith(func(call rig.Call) string {
		return fmt.Sprintf(`{"title": "New", "colour": "brown", "legs": %d}`, len(call.Attachments))
	})
	e.run(0, 0)[0].Says("listings.xlsx")
	testenv.Same(t, strings.Split(e.ReadFile("listings.csv"), "\n"), []string{
		"\uFEFFsku,name,material,price,photo,title,colour,legs,state,feedback",
		"0071,Bar stool,Solid oak,$89.50,photos/stool.png,New,brown,1,approved,Good.",
		`0072,Garden table,Painted steel,"$1,240.00",photos/table.png,New,brown,1,approved,Good.`,
		"0105,Café mug,Glazed stoneware,$12.00,,New,brown,0,approved,Good.", "",
	})
}

func testApproval(_ *testing.T, e example) {
	e.draftWith(echo)
	e.run(4, 0, 0, 0)[1].Prints("held", "cracked foot")
	e.wantFile("1.txt", "cracked foot", "within 5 working days")
}

const (
	// lenientParser takes the parts in any order, and ignores the rest.
	lenientParser = `import re

def parse_duration(text):
    return sum(int(n) * {"h": 3600, "m": 60, "s": 1}[unit] for n, unit in re.findall(r"(\d+)([hms])", text))
`
	strictParser = `import re

def parse_duration(text):
    match = re.fullmatch(r"(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?", text)
    if not text or not match:
        raise ValueError(text)
    return sum(int(n or 0) * unit for n, unit in zip(match.groups(), (3600, 60, 1)))
`
)

// realPython looks behind a version manager's python3, which does not work from an empty home.
func realPython(t *testing.T) string {
	t.Helper()
	python, err := exec.Command(testenv.Need(t, "python3"), "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(python)
}

func (e example) withSandboxedPython() example {
	testenv.Need(e.t, "bwrap")
	e.Rig = e.With("REDRAFT_SANDBOX", "PATH="+filepath.Dir(realPython(e.t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	return e
}

func TestTheFunctionForPythonUsers(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/programs.md")
	if err != nil {
		t.Fatal(err)
	}
	_, code, _ := strings.Cut(string(page), "```python")
	code, _, _ = strings.Cut(code, "```")
	code += `print([job["state"] for job in run_parallel([{"task": "Café #1"}, {"task": "#2", "check": "exit 1"}])])`
	r := rig.New(t)
	r.Launch(r.Command(realPython(t), r.WriteFile("main.py", code))).Wait().Exits(0).Prints("['approved', 'rejected']")
}

func testCoding(t *testing.T, e example) {
	e = e.withSandboxedPython()
	e.draftWith(func(call rig.Call) string {
		if strings.Contains(call.Prompt, "ValueError not raised") {
			return "```python\n" + strictParser + "```"
		}
		return "```python\n" + lenientParser + "```"
	})
	e.run(0)
	e.wantFile("duration.py", strictParser)
	if job := e.Job("last.1"); job.Attempts != 2 || job.History[0].Verdict != nil {
		t.Errorf("want a draft that fails the tests unreviewed, then one that passes; got %+v", job.History)
	}
}

// The program runs as a module of its own, which shows that the package needs nothing internal.
func testLibrary(t *testing.T, e example) {
	const module = "github.com/redraft/redraft"
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	// With Redraft's own requirements, all is in the module cache and nothing is downloaded.
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}
		e.WriteFile(name, string(content))
	}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "CGO_ENABLED"} {
		value, err := exec.Command("go", "env", name).Output()
		if err != nil {
			t.Fatal(err)
		}
		e.Rig = e.With(name + "=" + strings.TrimSpace(string(value)))
	}
	e.Rig = e.With("GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false")
	for _, args := range [][]string{
		{"telemetry", "off"}, // Its process would outlive the test's folders.
		{"mod", "edit", "-module", "example.com/other", "-require", module + "@v0.0.0", "-replace", module + "=" + checkout},
	} {
		e.Launch(e.Command("go", args...)).Wait().Exits(0)
	}
	e.draftWith(func(rig.Call) string { return "A list of work that waits its turn." })
	e.run(0)[0].Prints("Approved at attempt 1:\nA list of work that waits its turn.")
}

func testProject(t *testing.T, e example) {
	e = e.withSandboxedPython()
	e.draftWith(func(call rig.Call) string {
		if strings.Contains(call.Prompt, "In price.py") {
			return "price.py\n```python\ndef price(amount):\n    return f\"${amount:.2f}\"\n```"
		}
		return "greeting.py\n```python\ndef greeting(name):\n    return f\"Hello, {name}!\"\n```"
	})
	e.run(0, 0, 0)[1].Prints(`+    return f"Hello, {name}!"`)
	testenv.Same(t, e.ReadFile("app/price.py"), "def price(amount):\n    return f\"${amount:.2f}\"\n")
}
