package check

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/dev/testenv"
)

func TestRealToolchains(t *testing.T) {
	t.Parallel()
	for program, request := range map[string]Request{
		"python3": {Command: "python3 -m unittest", Files: map[string]string{
			"test_a.py": "import multiprocessing, sqlite3, ssl, unittest\nclass A(unittest.TestCase):\n" +
				"  def test_a(self):\n    with multiprocessing.Pool(2) as p: print('answer', p.map(abs, [-42])[0])\n",
		}},
		"node": {Command: "node --test", Files: map[string]string{
			"a.test.js": "require('node:test')('a', () => console.log('answer', 6 * 7))",
		}},
		"cargo": {Command: "cargo test -- --nocapture", Files: map[string]string{
			"Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
			"src/lib.rs": `#[test] fn a() { println!("answer {}", 6 * 7); }`,
		}},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, program)
			if got := run(t, working(t, Config{}), request); !got.Passed || !strings.Contains(got.Output, "answer 42") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func goCheck(command string) Request {
	return Request{Command: command, Files: map[string]string{
		"go.mod":    "module example\n\ngo 1.21\n",
		"a.go":      "package a\n\nimport \"encoding/hex\"\n\nfunc A() string { return hex.EncodeToString([]byte{66}) }\n",
		"a_test.go": "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tif A() != \"42\" {\n\t\tt.Fail()\n\t}\n}\n",
	}}
}

func TestGoChecksShareACacheThatNoneCanChange(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it compiles part of the standard library")
	}
	testenv.Need(t, "go")
	runner := working(t, Config{CacheDir: t.TempDir()})
	spoil := `for f in $GOCACHE/0*/* ` + sharedGoCache + `/0*/*; do echo spoiled >$f; done; grep -rl ^spoiled ` + sharedGoCache
	if got := run(t, runner, goCheck(spoil)); got.Passed || !strings.Contains(got.Output, "Read-only") {
		t.Errorf("got %+.200v, want writes to be refused", got)
	}
	// With -v, go build lists the packages that it compiles.
	got := run(t, runner, goCheck("go build -v testing . && go test"))
	if compiled, _, _ := strings.Cut(got.Output, "PASS"); !got.Passed || compiled != "example\n" {
		t.Errorf("got %+v, want only the draft to be compiled", got)
	}
}

func TestOnlyPlainImportNamesReachTheCache(t *testing.T) {
	t.Parallel()
	got := goImports(map[string]string{
		"a.go":  `package a; import ("net/http"; "-toolexec=x"; "a b"; "./..."; "std"; "example.com/x"; "internal/cpu"; "C"); func {`,
		"b.go":  "not Go",
		"c.txt": `package c; import "os"`,
	})
	if diff := cmp.Diff([]string{"net/http", "testing"}, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkGoCheck(b *testing.B) {
	testenv.Need(b, "go")
	for _, cache := range []struct{ name, folder string }{{"uncached", ""}, {"cached", b.TempDir()}} {
		b.Run(cache.name, func(b *testing.B) {
			runner := working(b, Config{CacheDir: cache.folder})
			run(b, runner, goCheck("true"))
			for b.Loop() {
				if got := run(b, runner, goCheck("go test")); !got.Passed {
					b.Fatal(got.Output)
				}
			}
		})
	}
}
