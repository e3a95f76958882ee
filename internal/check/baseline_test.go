//go:build unix

package check

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/tasks"
)

func TestBaseline(t *testing.T) {
	project := newProject(map[string]string{
		"a.py": "", "test_a.py": "", "shop/x.py": "", "a.js": "", "a.go": "", "go.mod": "", "run.sh": "",
		"requirements.txt": "requests==2.0", "package.json": `{"devDependencies": {"jest": "1", "ms": "2"}}`,
	})
	const (
		inA        = "File \"/check/a.py\", line 1\nModuleNotFoundError: No module named "
		inTest     = "File \"/check/test_a.py\", line 1\nModuleNotFoundError: No module named "
		noDownload = "go: downloading example.com/dep v1.0.0\na.go:3:8: module lookup disabled by GOPROXY=off"
	)
	for _, c := range []struct {
		command, output, writable, task string
		exit                            int
		// want is in the refusal, or empty if the batch must go on.
		want string
	}{
		{"lint a.py", "sh: 1: lint: not found", "a.py", "", 127, "install lint"},
		{"cd shop && lint", "sh: line 1: lint: command not found", "**", "", 127, "install lint"},
		{"/opt/lint", "sh: 1: /opt/lint: not found", "a.py", "", 127, "install lint"},
		{"make", "make: lint: No such file or directory\nmake: *** [Makefile:2: all] Error 127", "a.py", "", 2, "install lint"},
		{"npm test", "sh: 1: jest: not found", "a.js", "Test with jest.", 127, "node_modules"},
		{"./run.sh", "./run.sh: 1: lint: not found", "a.py", "", 127, "install lint"},
		{"./run.sh", "./run.sh: 1: lint: not found", "run.sh", "", 127, ""},
		{"lint; grep new a.py", "sh: 1: lint: not found", "a.py", "", 1, ""},
		{"./new.sh", "sh: 1: ./new.sh: not found", "new.sh", "", 127, ""},
		{"bash new.sh", "bash: new.sh: No such file or directory", "new.sh", "", 127, ""},
		{"bash new.sh", "bash: new.sh: No such file or directory", "*.sh", "", 127, ""},
		{"PATH=bin:$PATH tool", "sh: 1: tool: not found", "bin/tool", "", 127, ""},
		{". ./run.sh && greet", "sh: 1: greet: not found", "run.sh", "", 127, ""},
		{".venv/bin/pytest", "sh: 1: .venv/bin/pytest: not found", "a.py", "", 127, "REDRAFT_SANDBOX_READ"},
		{". .venv/bin/activate", "sh: 1: .: cannot open .venv/bin/activate: No such file", "a.py", "", 2, "REDRAFT_SANDBOX_READ"},
		{"python3 -m pytest a.py", "python3: No module named pytest", "*.py", "Write pytest tests.", 1, ".venv"},
		{"python3 -m lint a.py", "python3: No module named lint", "a.py", "", 1, ".venv"},
		{"python3 -c 'import lxml' && python3 a.py", "No module named 'lxml'", "a.py", "", 1, ".venv"},
		{"python3 test_a.py", inTest + "'lxml'", "a.py", "", 1, ".venv"},
		{"python3 test_a.py", inTest + "'slug'", "slug.py", "", 1, ""},
		{"python3 test_a.py", inTest + "'slug'", "*.py", "", 1, ""},
		{"python3 -m shop.models", "No module named shop.models", "a.py", "", 1, ""},
		{"python3 -m store.models", "No module named 'store'", "store/models.py", "", 1, ""},
		{"python3 a.py", inA + "'old'", "a.py", "", 1, ""},
		{"python3 a.py", inA + "'requests'", "a.py", "Add types.", 1, ".venv"},
		{"python3 a.py", inA + "'requests'", "a.py", "Replace requests.", 1, ""},
		{"node a.js", "Error: Cannot find module 'ms'\nRequire stack:\n- /check/a.js", "a.js", "", 1, "REDRAFT_SANDBOX_READ"},
		{"node a.js", "Error: Cannot find module './new'", "new.js", "", 1, ""},
		{"node new.js", "Error: Cannot find module '/check/new.js'", "new.js", "", 1, ""},
		{"go build", noDownload, "a.go", "", 1, "go mod download"},
		{"go build", noDownload, "go.mod", "", 1, ""},
		{"go build", noDownload, "a.go", "Do without example.com/dep.", 1, ""},
		{"go build", "a.go:3:8: no required module provides package example.com/m/store; to add it:", "store/s.go", "", 1, ""},
		{"go test", "a_test.go:3: undefined: Slug", "a.go", "", 1, ""},
	} {
		baseline := Baseline{Request: Request{Command: c.command, Project: project}, Writable: []string{c.writable}, Task: c.task}
		err := baseline.Judge(t.Context(), tasks.CheckResult{ExitCode: c.exit, Output: c.output})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, which may write %s and printed %q: got %v, want %q", c.command, c.writable, c.output, err, c.want)
		}
	}
}
