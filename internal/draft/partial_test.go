package draft

import (
	"strings"
	"testing"
)

func inBlock(text string) string { return "````\n" + ticks(text) + "\n````\n" }

func TestOmissionsAreFound(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"# ... rest of the file unchanged ...", "// ... existing code ...", "/* The rest remains the same. */",
		"<!-- other sections as before -->", "{/* … rest of component */}", "-- remaining functions stay unchanged",
		"# (previous code here)", "// Rest of your code", "# helpers omitted for brevity", "[... same as above ...]",
		"// keep existing methods", "// ...", "# The stock function remains unchanged", "...  # unchanged",
		"def stock():\n    # unchanged\n    pass", "function stock() { /* same as before */ }", "# Rest bleibt unverändert",
		"# The rest of the file is unchanged\nmain()", "// ... keep existing imports and add these\nf()", "# original file unchanged",
	} {
		if got := Partial(inBlock("x = 1\n"+text), "a.py", nil); !strings.Contains(got, "the whole of a.py") {
			t.Errorf("%q: got %q", text, got)
		}
	}
	if Partial("# Title\n\n*(The rest of the document is unchanged.)*\n", "a.md", nil) == "" {
		t.Error("a part of a document passed")
	}
}

func TestRealCodeIsWhole(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"def f(): ...", "class A:\n    ...", "x = y  # unchanged", "# Return the list unchanged", "# unchanged\nreturn x",
		"# The rest of the string is unchanged", "# Other imports", "...rest,", "...otherFields,", "// Loading...",
		"# Process the remaining items...", "s = '''\n# ... existing code ...\n'''", `print("rest of the file unchanged")`,
		"# The rest of the file is parsed lazily", "def f(x):\n    # unchanged\n    return x", "# 1, 2,\n# ...", `// "...2 more lines..."`,
		"# The original file is left untouched\ndef copy(): pass", "# Keep the original file unchanged\ncopy(a, b)",
		"// Keep existing imports and append the new ones.\nall = append(all, more...)", "// Add your other routes here\n\napp.listen(80)",
	} {
		if got := Partial(inBlock("x = 1\n"+text), "a.py", nil); got != "" {
			t.Errorf("%q: %s", text, got)
		}
	}
	if got := Partial(inBlock("// ... existing code ..."), "a.go", []string{"a\n\t// ... existing code ...\n"}); got != "" {
		t.Errorf("a copied line: %s", got)
	}
}

func TestADiffIsNoFile(t *testing.T) {
	t.Parallel()
	const diff = "--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n-a\n+b\n"
	for _, c := range []struct {
		file, reply string
		partial     bool
	}{
		{"a.py", inBlock(diff), true},
		{"a.py", inBlock(strings.ReplaceAll(diff, ".md", ".py")), true},
		{"a.py", diff, true},
		{"a.py", "Apply this:\n" + diff, true},
		{"a.py", "´´´diff\n-a\n+b\n´´´", true},
		{"a.py", inBlock("a.py\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE"), true},
		{"a.md", "Change one word.\n" + inBlock(diff), true},
		{"a.patch", inBlock(diff), false},
		{"", diff, false},
		{"a.py", "´´´diff\n-a\n+b\n´´´\n´´´py\nb\n´´´", false},
		{"a.py", inBlock("sample = '''\n" + diff + "'''"), false},
		{"a.yml", inBlock("---\n- a\n- b"), false},
		{"b.md", "# Diffs\n\n´´´diff\n" + diff + "´´´\n´´´js\n// ... existing code ...\n´´´\n", false},
	} {
		if got := Partial(ticks(c.reply), c.file, nil); (got != "") != c.partial {
			t.Errorf("%s from %q: got %q", c.file, c.reply, got)
		}
	}
}
