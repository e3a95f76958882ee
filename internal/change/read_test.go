package change

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

type files = map[string]string

const module = "import old\n\n\ndef a():\n    return old.value()\n\n\ndef note():\n    return \"as written\"\n"

var (
	project  = files{"pkg/a.py": module, "pkg/twice.py": "x = 1\ny = 2\nx = 1\n", "pkg/dos.py": "\ufeffone\r\ntwo\r\nthree", "README.md": "# T\n\n```sh\nmake\n```\n"}
	allowed  = List{"pkg/**", "README.md"}
	imported = files{"pkg/a.py": strings.Replace(module, "import old", "import new", 1)}
	migrated = files{"pkg/a.py": strings.ReplaceAll(module, "old", "new")}
	created  = files{"pkg/n.py": "n = 1\n"}

	importEdit = swap("import old", "import new")
	callEdit   = swap("    return old.value()", "    return new.value()")
)

func fenced(label, text string) string { return "```" + label + "\n" + text + "\n```\n" }

func swap(search, replace string) string {
	return "<<<<<<< SEARCH\n" + search + "\n=======\n" + replace + "\n>>>>>>> REPLACE"
}

var usable = map[string]struct {
	reply string
	want  files
}{
	"bold":               {"**pkg/n.py**\n" + fenced("python", "n = 1"), created},
	"heading":            {"### 1. `./pkg/n.py` (new file)\n\n" + fenced("python", "n = 1"), created},
	"heading and prose":  {"## pkg/n.py\nIt holds the number.\n" + fenced("python", "n = 1"), created},
	"sentence":           {"Here is the new `pkg/n.py`:\n" + fenced("", "n = 1"), created},
	"label":              {fenced("python:pkg/n.py", "n = 1"), created},
	"title":              {fenced(`python title="b/pkg/n.py"`, "n = 1"), created},
	"first line":         {fenced("python", "# File: pkg/n.py\nn = 1"), created},
	"in a list":          {"1. pkg/n.py\n   ```python\n   n = 1\n   ```\n", created},
	"command after":      {"pkg/n.py\n" + fenced("", "n = 1") + "Check pkg/n.py:\n" + fenced("bash", "python pkg/n.py") + "It prints:\n" + fenced("", "1"), created},
	"reasoning":          {"<think>pkg/x.py\n" + fenced("", "x") + "</think>\npkg/n.py\n" + fenced("", "n = 1"), created},
	"empty new file":     {"**pkg/__init__.py**\n```python\n```", files{"pkg/__init__.py": ""}},
	"brackets":           {"pkg/[id].tsx\n" + fenced("tsx", "x"), files{"pkg/[id].tsx": "x\n"}},
	"space in name":      {"**pkg/my notes.txt**\n" + fenced("", "x"), files{"pkg/my notes.txt": "x\n"}},
	"nested fences":      {"README.md\n" + fenced("markdown", "# U\n```sh\na\n```\n\n```\nb\n```\nEnd") + "pkg/n.py\n" + fenced("", "n = 1"), files{"README.md": "# U\n```sh\na\n```\n\n```\nb\n```\nEnd\n", "pkg/n.py": "n = 1\n"}},
	"two in a block":     {"pkg/a.py\n" + fenced("python", importEdit+"\n\n"+callEdit), migrated},
	"two blocks":         {"pkg/a.py\n" + fenced("", importEdit) + "And then:\n" + fenced("", callEdit), migrated},
	"path between edits": {fenced("", "pkg/a.py\n"+importEdit+"\npkg/twice.py\n"+swap("y = 2", "y = 3")), files{"pkg/a.py": imported["pkg/a.py"], "pkg/twice.py": "x = 1\ny = 3\nx = 1\n"}},
	"no fence, CRLF":     {strings.ReplaceAll("pkg/a.py\n"+importEdit, "\n", "\r\n"), imported},
	"drift":              {"pkg/a.py\n" + swap("  import old  ", "  import new") + "\n" + swap("return old.value()", "return new.value()"), migrated},
	"edit of a fence":    {"README.md\n" + fenced("", swap("make\n```", "make all\n```")), files{"README.md": "# T\n\n```sh\nmake all\n```\n"}},
	"edit keeps form":    {"pkg/dos.py\n" + swap("one", "1\n1b") + "\n" + swap("three", "3"), files{"pkg/dos.py": "\ufeff1\r\n1b\r\ntwo\r\n3"}},
	"whole keeps form":   {"pkg/dos.py\n" + fenced("", "1\n2"), files{"pkg/dos.py": "\ufeff1\r\n2"}},
	"empty search":       {"pkg/n.py\n<<<<<<< SEARCH\n=======\nn = 1\n>>>>>>> REPLACE", created},
	"wrong numbers":      {fenced("diff", "--- a/pkg/a.py\n+++ b/pkg/a.py\n@@ -40,9 +40,1 @@\n-import old\n+import new\n\n@@ ... @@\ndef a():\n-    return old.value()\n+    return new.value()"), migrated},
	"bare diff":          {"pkg/a.py\n" + fenced("diff", "-import old\n+import new"), imported},
	"diff with no fence": {"--- pkg/a.py\n+++ pkg/a.py\n@@ -1 +1 @@\n-import old\n+import new\n\nThat is all.", imported},
	"number chooses":     {"pkg/twice.py\n" + fenced("diff", "@@ -3 +3 @@\n-x = 1\n+x = 3"), files{"pkg/twice.py": "x = 1\ny = 2\nx = 3\n"}},
	"diff of a fence":    {"README.md\n" + fenced("diff", "@@\n make\n ```\n+End"), files{"README.md": project["README.md"] + "End\n"}},
	"diff of new files":  {Between(nil, files{"pkg/e.py": "", "pkg/n.py": "n = 1\n"}).Diff(3), files{"pkg/e.py": "", "pkg/n.py": "n = 1\n"}},
	"no change":          {"I read `pkg/a.py`. **No changes are needed.**", files{}},
}

var flawed = map[string]struct{ reply, want string }{
	"outside":          {"pkg/a.py\n" + fenced("", importEdit) + "**old.py**\n" + fenced("python", "x"), "old.py, which is not among"},
	"parent":           {"**pkg/../../x.py**\n" + fenced("", "x"), "pkg/../../x.py, but a path must be relative"},
	"absolute":         {"/pkg/n.py\n" + fenced("", "x"), "/pkg/n.py, but a path must be relative"},
	"private":          {"pkg/.env\n" + fenced("", "x"), "pkg/.env, but .git"},
	"under a file":     {"pkg/a.py/n.py\n" + fenced("", "x"), "not a folder"},
	"no place":         {"pkg/a.py\n" + swap("def note(self):", "x"), "from line 7, are:\n```\n\ndef note():"},
	"several places":   {"pkg/twice.py\n" + swap("x = 1", "x = 2"), "pkg/twice.py fits 2 places"},
	"uneven drift":     {"pkg/a.py\n" + swap("def a():\nreturn old.value()", "x"), "fits no place"},
	"no lines quoted":  {"pkg/a.py\n" + fenced("diff", "@@ -1,0 +2 @@\n+x"), "quotes none"},
	"missing file":     {"pkg/n.py\n" + importEdit, "does not exist"},
	"cut edit":         {"pkg/a.py\n```\n<<<<<<< SEARCH\nimport old\n=======\nimport", "does not end"},
	"two dividers":     {"pkg/a.py\n" + swap("import old", "a\n=======\nb"), "exactly one"},
	"cut file":         {"pkg/n.py\n```python\nn = 1\n", "no closing fence"},
	"fence in string":  {"pkg/n.py\n" + fenced("python", "\"\"\"\n```\nx\n```\n\"\"\""), "four backticks"},
	"deleted":          {fenced("diff", "--- a/pkg/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-import old"), "renamed pkg/a.py"},
	"emptied":          {"pkg/a.py\n```\n```", "renamed pkg/a.py"},
	"omission":         {"pkg/a.py\n" + fenced("", "import new\n# ... rest of the file unchanged ..."), "left out part of pkg/a.py"},
	"excerpt":          {"pkg/a.py\n" + fenced("", "def a():\n    return new.value()"), "only a part"},
	"dedented excerpt": {"pkg/a.py\n" + fenced("", "return old.value()"), "only a part"},
	"quoted snippet":   {"No change is needed, as `pkg/a.py` has:\n" + fenced("", "old.value()"), "only a part"},
	"case of two":      {"pkg/n.py\n" + fenced("", "a") + "pkg/N.py\n" + fenced("", "b"), "only in case"},
	"case of one":      {"pkg/A.py\n" + fenced("", "a"), "only in case"},
	"edit inside file": {"pkg/a.py\n" + fenced("", "import old\n"+callEdit), "markers"},
	"twice":            {"pkg/n.py\n" + fenced("", "a") + "pkg/n.py\n" + fenced("", "b"), "after another block"},
	"two in one":       {fenced("python", "# pkg/m.py\nm = 1\n\n# pkg/n.py\nn = 1"), "in one block"},
	"unnamed":          {"pkg/n.py\n" + fenced("", "a") + "And the other:\n" + fenced("python", "b = 1"), "names no file"},
	"other format":     {"*** Begin Patch\n*** Add File: pkg/n.py\n+x", "Begin Patch"},
	"prose":            {"I would change the import.", "no file"},
	"too long":         {strings.Repeat("\n", maxLines+1), "longer than"},
	"endless":          {strings.Repeat("pkg/n.py\n"+fenced("", "a"), maxParts+1), "more than"},
}

func TestReadTakesRepliesAsModelsWriteThem(t *testing.T) {
	for name, c := range usable {
		if got, flaw := Read(c.reply, allowed, project, false); flaw != "" || !maps.Equal(got, c.want) {
			t.Errorf("%s: got %q and flaw %q, want %q", name, got, flaw, c.want)
		}
	}
}

func TestReadNamesTheFlaw(t *testing.T) {
	for name, c := range flawed {
		if got, flaw := Read(c.reply, allowed, project, false); got != nil || !strings.Contains(flaw, c.want) {
			t.Errorf("%s: got %q and flaw %q, want a flaw with %q", name, got, flaw, c.want)
		}
	}
}

func TestReadWithOneName(t *testing.T) {
	for _, c := range []struct {
		name, reply string
		single      bool
		want        files
	}{
		{"pkg/n.py", fenced("python", "n = 1"), false, created},
		{"pkg/n.py", "Example:\n" + fenced("python", "n = 1"), false, nil},
		{"pkg/n.py", "n = 1\n", true, created},
		{"pkg/n.py", "**main.py**\n" + fenced("python", "n = 1"), true, created},
		{"pkg/n.py", "No change is needed.", true, nil},
		{"pkg/n.py", "", true, nil},
		{"pkg/a.py", fenced("python", importEdit), true, imported},
		{"pkg/a.py", fenced("python", importEdit), false, imported},
		{"pkg/a.py", "No change is needed.", true, files{}},
		{"pkg/a.py", "x = 1  # no change is needed\ny\nz\n", true, files{"pkg/a.py": "x = 1  # no change is needed\ny\nz\n"}},
		{"pkg/a.py", "The file doesn't use ioutil, so I left it as is.", true, nil},
		{"pkg/a.py", "No change is needed. It already uses:\n" + fenced("python", "old.value()"), true, nil},
		{"pkg/a.py", "No change is needed. It already uses:\n" + fenced("python", "old.value()"), false, nil},
		{"pkg/a.py", "pkg/a.py\n" + fenced("python", "x = 1"), true, files{"pkg/a.py": "x = 1\n"}},
		{"pkg/a.py", "old.py\n" + fenced("", "x") + "pkg/a.py\n" + fenced("", importEdit), true, nil},
	} {
		got, flaw := Read(c.reply, List{c.name}, files{"pkg/a.py": module}, c.single)
		if !maps.Equal(got, c.want) || (flaw != "") != (c.want == nil) {
			t.Errorf("%q: got %q and flaw %q, want %q", c.reply, got, flaw, c.want)
		}
	}
}

func TestReadDropsNoneOfManyFiles(t *testing.T) {
	var reply strings.Builder
	for i := range 300 {
		fmt.Fprintf(&reply, "pkg/f%d.py\n%s", i, fenced("python", "x = 1"))
	}
	if got, flaw := Read(reply.String(), allowed, project, false); len(got) != 300 {
		t.Errorf("got %d files and flaw %q", len(got), flaw)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range usable {
		f.Add(c.reply, module, false)
	}
	for _, c := range flawed {
		f.Add(clip(c.reply), "x\r\n", true)
	}
	f.Fuzz(func(t *testing.T, reply, content string, single bool) {
		list, current := allowed, maps.Clone(project)
		if current["pkg/a.py"] = content; single {
			list = List{"pkg/a.py"}
		}
		written, flaw := Read(reply, list, current, single)
		if (written == nil) == (flaw == "") {
			t.Fatalf("got %q and flaw %q", written, flaw)
		}
		for name, text := range written {
			if !list.Allows(name) || strings.Contains("/"+name+"/", "/../") || !IsText(text) {
				t.Fatalf("wrote %q to %q", text, name)
			}
		}
	})
}

func BenchmarkReadHugeInput(b *testing.B) {
	fill := func(text string) string {
		return strings.Repeat(text, min(4<<20/len(text), (maxLines-10)/strings.Count(text, "\n")))
	}
	for name, reply := range map[string]string{
		"prose":     fill("a\n"),
		"fences":    "README.md\n" + fill("```\nx\n"),
		"whole":     "pkg/a.py\n" + fenced("", fill("x\ny\n")),
		"comments":  fenced("", "# pkg/a.py\n"+fill("\n# a.b\n")),
		"omissions": "pkg/a.py\n" + fenced("", fill("# ...\nx\n")),
		"near miss": "pkg/a.py\n" + swap(fill("x\n")+"y", "z"),
		"markup":    fill(strings.Repeat("1. ", 160) + "\n```\n```\n"),
		"diff":      "pkg/a.py\n@@\n" + fill("x\n+x\n"),
	} {
		current := files{"pkg/a.py": strings.Repeat("x\n", 2<<20) + "# ...\n"}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Read(reply, allowed, current, false)
			}
		})
	}
}
