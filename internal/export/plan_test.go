package export

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The same cases every time, unless -rapid.seed says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func numbered(names ...string) []Planned {
	planned := make([]Planned, len(names))
	for i, name := range names {
		planned[i] = Planned{N: i + 1, OutputFile: name}
	}
	return planned
}

func pathsFor(t rapid.TB, names []string) []string {
	t.Helper()
	p, err := newPlan(each(numbered(names...)...))
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, job := range numbered(names...) {
		paths = append(paths, filepath.ToSlash(p.path(job)))
	}
	return paths
}

func TestPaths(t *testing.T) {
	t.Parallel()
	for names, want := range map[string]string{
		",a.go,./a.go,pkg/b.go": "1.txt,2/a.go,3/a.go,pkg/b.go",
		"A.go,a.go":             "1/A.go,2/a.go",
		"é,e\u0301":             "1/é,2/e\u0301",
		"a,a.b,a/b,a/c":         "1/a,a.b,3/a/b,4/a/c",
		",1.TXT,2.txt,01.txt":   "1.txt,2/1.TXT,2.txt,01.txt",
		",1.txt/a":              "1.txt,2/1.txt/a",
		"a,a,1/a,1/b,3":         "1/a,2/a,3/1/a,1/b,5/3",
	} {
		if got := strings.Join(pathsFor(t, strings.Split(names, ",")), ","); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}

func TestNoTwoJobsCollide(t *testing.T) {
	t.Parallel()
	element := rapid.SampledFrom([]string{"a", "A", "1", "2", "3", "1.txt", "2.txt"})
	name := rapid.Map(rapid.SliceOfN(element, 0, 3), func(elements []string) string { return strings.Join(elements, "/") })
	rapid.Check(t, func(t *rapid.T) {
		paths := pathsFor(t, rapid.SliceOfN(name, 2, 8).Draw(t, "names"))
		for i, path := range paths {
			under := func(other string) bool {
				return strings.HasPrefix(strings.ToLower(other)+"/", strings.ToLower(path)+"/")
			}
			if slices.ContainsFunc(paths[:i], under) || slices.ContainsFunc(paths[i+1:], under) {
				t.Fatalf("%s collides in %q", path, paths)
			}
		}
	})
}

func TestANameThatLeavesTheFolderIsRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"../a", "/a", "a/../..", "."} {
		if _, err := NewDir("out", true, each(numbered(name)...)); err == nil || !strings.Contains(err.Error(), "output_file") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// BenchmarkPlan shows the memory for the largest batch without file names.
func BenchmarkPlan(b *testing.B) {
	jobs := numbered(make([]string, 1_000_000)...)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := newPlan(each(jobs...)); err != nil {
			b.Fatal(err)
		}
	}
}
