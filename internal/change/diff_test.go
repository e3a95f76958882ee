package change

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
)

// mutate adds and removes random lines, many of which are alike.
func mutate(random *rand.Rand, text string, changes int) string {
	lines := splitLines(text)
	for range changes {
		at := random.IntN(len(lines) + 1)
		if at < len(lines) && random.IntN(3) == 0 {
			lines = slices.Delete(lines, at, at+1)
			continue
		}
		choices := []string{"\n", "}\n", "dos\r\n", "-- a\n", "++ b\n", "\\ é\n", "no end", fmt.Sprintln(random.Int())}
		lines = slices.Insert(lines, at, choices[random.IntN(len(choices))])
	}
	return strings.Join(lines, "")
}

func TestGitAppliesTheDiff(t *testing.T) {
	git, dir := testenv.Need(t, "git"), t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	before, after := files{}, files{}
	for i := range 300 {
		name := fmt.Sprint(i, []string{".go", " b/c d ", "é\"\\", "\t\n", "[id]*"}[i%5])
		old := mutate(random, "", []int{0, 3, 40, 900}[i%4])
		if i%7 == 0 {
			after[name] = old
			continue
		}
		before[name], after[name] = old, mutate(random, old, random.IntN(3+len(old)/10))
		if i%11 == 0 {
			after[name] = ""
		}
		testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(old), 0o600))
	}
	set := Between(before, after)
	apply := exec.CommandContext(t.Context(), git, "apply", "--whitespace=nowarn")
	apply.Dir, apply.Stdin = dir, strings.NewReader(set.Diff(UsualContext))
	apply.Env = []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	if output, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for name, want := range set.Files() {
		got, err := os.ReadFile(filepath.Join(dir, name))
		testenv.Must(t, err)
		testenv.Same(t, string(got), want)
	}
}

func TestDiffOfManySmallChangesShowsOnlyThose(t *testing.T) {
	for _, distinct := range []int{7, 5000} {
		var before, after strings.Builder
		for i := range 5000 {
			fmt.Fprintln(&before, i%distinct)
			if i%10 == 0 {
				after.WriteString("new ")
			}
			fmt.Fprintln(&after, i%distinct)
		}
		diff := Between(files{"f": before.String()}, files{"f": after.String()}).Diff(0)
		if removed := strings.Count(diff, "\n-") - 1; removed > 550 {
			t.Errorf("with %d distinct lines, 500 changes remove %d", distinct, removed)
		}
	}
	testenv.Same(t, Set{}.Diff(UsualContext), "")
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ base, ours, theirs, want string }{
		{"abcde", "Abcde", "abcdE", "AbcdE"},
		{"abcde", "AbCde", "abCdE", "AbCdE"},
		{"abcde", "bcde", "abcdef", "bcdef"},
		{"axxb", "Aaxxxb", "axxxbB", "AaxxxbB"},
		{"abc", "aXc", "aYc", ""},
		{"abc", "Abc", "aBc", ""},
		{"abc", "abcX", "abcY", ""},
		{"abc", "ac", "aBc", ""},
	} {
		lines := func(letters string) string { return strings.ReplaceAll(letters, "", "\n")[1:] }
		if got, ok := Merge(lines(c.base), lines(c.ours), lines(c.theirs)); got != lines(c.want) || ok != (c.want != "") {
			t.Errorf("%v: got %q, %v", c, got, ok)
		}
	}
}

func TestApplyToChangesAllOrNothing(t *testing.T) {
	set := Between(files{"b": "1\n2\n3\n"}, files{"a": "new", "b": "one\n2\n3\n"})
	for _, c := range []struct {
		have, want files
		conflict   string
	}{
		{files{"b": "1\n2\nthree\n"}, files{"a": "new", "b": "one\n2\nthree\n"}, ""},
		{set.Files(), set.Files(), ""},
		{files{"a": "", "b": "1\n2\n3\n"}, nil, "a"},
		{files{"b": "uno\n2\n3\n"}, nil, "b"},
		{files{}, nil, "b"},
	} {
		if c.want == nil {
			c.want = maps.Clone(c.have)
		}
		if conflict, ok := set.ApplyTo(c.have); conflict != c.conflict || ok != (conflict == "") || !maps.Equal(c.have, c.want) {
			t.Errorf("got %q and conflict %q, want %q and %q", c.have, conflict, c.want, c.conflict)
		}
	}
}

// FuzzMerge changes the two halves of a file apart, and expects both changes, also when one is merged again.
func FuzzMerge(f *testing.F) {
	f.Add("a\nb\n", "a\na\nb\n", "c\n", "c")
	f.Add("", "x\r\n", "}\n\n}\n", "}\n")
	f.Fuzz(func(t *testing.T, top, newTop, bottom, newBottom string) {
		const middle = "\nthe\nmiddle\nof\nthe file\n"
		if all := top + newTop + bottom + newBottom; len(all) > 40 || strings.Contains(all, "the") {
			t.Skip()
		}
		base, theirs, want := top+middle+bottom, top+middle+newBottom, newTop+middle+newBottom
		for _, ours := range []string{newTop + middle + bottom, want} {
			if got, ok := Merge(base, ours, theirs); ok && got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
