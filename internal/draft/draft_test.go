package draft

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// In these cases, ´ stands for a backtick. An empty want with whole set means the reply itself.
var cases = []struct {
	name, file, reply, want string
	whole                   bool
}{
	{name: "no file", reply: " Text\n´´´go\nx\n´´´\n", whole: true},
	{name: "thinking", reply: "\n<think>a</think> <think>b</think>\n\n  text", want: "  text"},
	{name: "unclosed thinking", file: "a.go", reply: "<think>\n´´´go\nx\n´´´"},
	{name: "a later think tag", reply: "Use <think>a</think>.", whole: true},
	{name: "code in the thinking", file: "a.go", reply: "<think>\n´´´go\nold\n´´´\n</think>\n´´´go\nnew\n´´´", want: "new\n"},

	{name: "no fence", file: "a.py", reply: "    return 1\n", whole: true},
	{name: "shell before, usage after", file: "a.py", reply: "´´´bash\npip\n´´´\n´´´Python3\nx\n´´´\n´´´python\nuse\n´´´", want: "x\n"},
	{name: "shell before no label", file: "a.py", reply: "´´´sh\npip\n´´´\n´´´\nx\n´´´", want: "x\n"},
	{name: "only shell", file: "a.py", reply: "´´´sh\nx\n´´´", want: "x\n"},
	{name: "a script without extension", file: "deploy", reply: "´´´sh\nx\n´´´\n´´´\nout\n´´´", want: "x\n"},
	{name: "another language", file: "a.go", reply: "´´´c\nx\n´´´\n´´´\ny\n´´´", want: "x\n"},
	{name: "by name", file: "ci/Dockerfile.dev", reply: "´´´\nno\n´´´\n´´´docker\nx\n´´´", want: "x\n"},
	{name: "unlisted language", file: "a.ZIG", reply: "´´´\nno\n´´´\n´´´zig\nx\n´´´", want: "x\n"},
	{name: "label with options", file: "a.rs", reply: "´´´toml\nno\n´´´\n´´´rust,no_run\nx\n´´´", want: "x\n"},
	{name: "file as label", file: "a.py", reply: "´´´\nno\n´´´\n´´´src/a.py\nx\n´´´", want: "x\n"},
	{name: "empty block", file: "a.go", reply: "Here:\n´´´go\n´´´\n"},
	{name: "empty block first", file: "a.go", reply: "´´´go\n´´´\n´´´go\nx\n´´´", want: "x\n"},

	{name: "example first", file: "a.py", reply: "´´´py\nprint(f(1))\n´´´\n´´´py\n[1]\n´´´\n´´´py\ndef f(x): pass\n´´´", want: "def f(x): pass\n"},
	{name: "example before an arrow", file: "a.js", reply: "´´´js\nconst r = f(1);\n´´´\n´´´js\nconst f = (x) => x;\n´´´", want: "const f = (x) => x;\n"},
	{name: "script before a function", file: "a.py", reply: "´´´py\nprint(1)\n´´´\nOr:\n´´´py\ndef f(): pass\n´´´", want: "print(1)\n"},
	{name: "settings before their user", file: "a.py", reply: "´´´py\nX = 1\n´´´\n´´´py\nfrom a import X\ndef f(): pass\n´´´", want: "X = 1\n"},
	{name: "named above", file: "a.c", reply: "**b.c**\n´´´c\nno\n´´´\n### 2. File: ´src/a.c´\n\n´´´c\nx\n´´´", want: "x\n"},
	{name: "named in a sentence", file: "a.c", reply: "´´´c\nno\n´´´\nNow create ´a.c´ with this:\n´´´c\nyes\n´´´", want: "yes\n"},
	{name: "its output", file: "main.py", reply: "Here is the script:\n´´´python\nx\n´´´\nWhen executed, main.py prints:\n´´´\nHello\n´´´", want: "x\n"},
	{name: "its output, no labels", file: "a.py", reply: "´´´\nprint(1)\n´´´\nThen a.py prints:\n´´´\n1\n´´´", want: "print(1)\n"},
	{name: "one of its lines", file: "a.py", reply: "´´´py\nD = 0\nf(D)\n´´´\nTo debug, change this line in a.py:\n´´´py\nD = 1\n´´´", want: "D = 0\nf(D)\n"},
	{name: "a line of a document", file: "a.md", reply: "Here:\n´´´´md\nSome text\n´´´´\nYou may add to a.md:\n´´´md\nx\n´´´", want: "Some text\n"},
	{name: "named with no label", file: "a.yml", reply: "´´´py\nload()\n´´´\nNow create a.yml:\n´´´\na: 1\n´´´", want: "a: 1\n"},
	{name: "a guide", file: "README.md", reply: "Here is a guide on how to install the tool:\n´´´markdown\n# T\nText\n´´´", want: "# T\nText\n"},
	{name: "a presented example", file: "a.md", reply: "Here is how to write a title:\n´´´md\n# T\n´´´\nIt takes one mark.", whole: true},
	{name: "presented steps", file: "notes.txt", reply: "Below are the steps.\n\nInstall it:\n´´´sh\nmake\n´´´\nThen log in.", whole: true},
	{name: "presented steps, no label", file: "notes.txt", reply: "Below are the steps.\n\nInstall it:\n´´´\nmake\n´´´\nThen log in.", whole: true},
	{name: "presented text", file: "notes.txt", reply: "Sure.\n\nHere it is:\n´´´\nx\n´´´\nAsk if you need more.", want: "x\n"},
	{name: "named on the fence", file: "a.c", reply: "´´´c\nno\n´´´\n´´´c title=\"a.c\"\nx\n´´´", want: "x\n"},
	{name: "named in a comment", file: "a.c", reply: "´´´c\n// b.c\nno\n´´´\n´´´c\n// a.c\nx\n´´´", want: "// a.c\nx\n"},
	{name: "named with its folder", file: "b/i.js", reply: "a/i.js\n´´´js\nno\n´´´\nb/i.js\n´´´js\nx\n´´´", want: "x\n"},
	{name: "name above its use", file: "a.py", reply: "´´´py\nx\n´´´\nUse a.py like this:\n´´´py\nno\n´´´", want: "x\n"},
	{name: "after its header", file: "a.c", reply: "a.h\n´´´c\nno\n´´´\n´´´c\nx\n´´´", want: "x\n"},
	{name: "language inside", file: "a.py", reply: "´´´\nbash\npip\n´´´\n´´´\nPython\nx\n´´´", want: "x\n"},
	{name: "name inside", file: "a.js", reply: "´´´js\n## a.js\nx\n´´´", want: "x\n"},
	{name: "comment in JSON", file: "a.json", reply: "´´´json\n// File: a.json\n{}\n´´´", want: "{}\n"},
	{name: "name above a shebang", file: "a.sh", reply: "´´´sh\n# a.sh\n#!/bin/sh\n´´´", want: "#!/bin/sh\n"},
	{name: "a list of words", file: "a.txt", reply: "´´´\ntext\nword\n´´´", want: "text\nword\n"},
	{name: "document with an example", file: "a.md", reply: "Un titre s'écrit ainsi :\n\n´´´md\n# Titre\n´´´\nC'est tout.", whole: true},
	{name: "text with an example", file: "a.txt", reply: "Install it first.\n´´´sh\nmake install\n´´´\nThen log in.", whole: true},
	{name: "requirements", file: "requirements.txt", reply: "You need only one package.\n´´´\nflask\n´´´", want: "flask\n"},

	{name: "tildes", file: "a.go", reply: "~~~go\n´´´\n~~~", want: "´´´\n"},
	{name: "CRLF and tabs", file: "Makefile", reply: "´´´make\r\na:\r\n\tb\r\n´´´\r\n", want: "a:\r\n\tb\r\n"},
	{name: "in a list", file: "a.py", reply: "1. Write:\n\n    ´´´py\n    if a:\n        b\n\n    c\n    ´´´\n2. Run", want: "if a:\n    b\n\nc\n"},
	{name: "tabs in a list", file: "Makefile", reply: "- Write:\n  ´´´make\n  a:\n  \tb\n  ´´´", want: "a:\n\tb\n"},
	{name: "after a space", file: "a.py", reply: " ´´´py\nif a:\n    b\n\tc\n´´´", want: "if a:\n    b\n\tc\n"},
	{name: "only the fences in a list", file: "a.py", reply: "1. Write:\n   ´´´py\nif a:\n    b\n   ´´´\n2. Run", want: "if a:\n    b\n"},
	{name: "in a quote", file: "a.py", reply: "> ´´´py\n> x\n> ´´´", want: "x\n"},
	{name: "in a tag", file: "a.py", reply: "<answer>\n´´´py\nx\n´´´\n</answer>", want: "x\n"},
	{name: "unclosed", file: "a.go", reply: "Here:\n´´´go\nx\ny", want: "x\ny"},
	{name: "unclosed before the next", file: "a.go", reply: "´´´go\nx\n´´´sh\nrun\n´´´", want: "x\n"},
	{name: "closed on the last line", file: "a.go", reply: "´´´go\nx´´´\n", want: "x"},
	{name: "opened after prose", file: "a.go", reply: "Here: ´´´go\nx\n´´´\nDone.", want: "x\n"},
	{name: "only closed", file: "a.go", reply: "x\n´´´\n", want: "x\n"},

	{name: "longer outer fence", file: "a.py", reply: "´´´´py\n´´´\nx\n´´´\n´´´´", want: "´´´\nx\n´´´\n"},
	{name: "nested", file: "a.txt", reply: "´´´\na\n´´´sh\nb\n´´´\nc\n´´´\nDone.", want: "a\n´´´sh\nb\n´´´\nc\n"},
	{name: "nested in a string", file: "a.py", reply: "´´´py\ns = '''\n´´´\nb\n´´´\n'''\n´´´\n´´´py\nuse\n´´´", want: "s = '''\n´´´\nb\n´´´\n'''\n"},
	{name: "after a nested block", file: "a.py", reply: "´´´md\n´´´py\nno\n´´´\n´´´\n´´´py\nx\n´´´", want: "x\n"},

	{name: "fence within a line", file: "a.py", reply: "s = \"´´´py\"\nt = '´´´'\n", whole: true},
	{name: "fence in a string", file: "a.py", reply: "s = \"\"\"\n´´´python\nx\n´´´\n\"\"\"\n", whole: true},
	{name: "fence in a docstring", file: "a.py", reply: "def f():\n    \"\"\"Use:\n\n    ´´´python\n    f()\n    ´´´\n    \"\"\"\n", whole: true},
	{name: "fence in a comment", file: "a.js", reply: "/**\n * ´´´js\n * f()\n * ´´´\n */\nfunction f() {}", whole: true},
	{name: "fence in a here-document", file: "a.sh", reply: "cat <<'EOF'\n´´´sh\nx\n´´´\nEOF\n", whole: true},
	{name: "fence in YAML", file: "a.yml", reply: "body: |\n  Run:\n  ´´´sh\n  x\n  ´´´\n", whole: true},
	{name: "an underlined heading", file: "a.rst", reply: "Title\n=====\n\nUso é\n~~~~~\n\nText\n", whole: true},
	{name: "tildes under a short label", file: "a.py", reply: "Code:\n~~~~~\nx\n~~~~~\n", want: "x\n"},
	{name: "tildes under prose", file: "a.rst", reply: "Here:\n~~~\nx\n~~~\n", want: "x\n"},
	{name: "prose about quotes", file: "a.py", reply: "I use \"\"\" and src/*.py:\n´´´py\n\"\"\"a */\"\"\"\n´´´", want: "\"\"\"a */\"\"\"\n"},

	{name: "bare document", file: "a.md", reply: "# T\n\n´´´sh\nx\n´´´\n\n´´´markdown\ny\n´´´\n", whole: true},
	{name: "bare document without heading", file: "a.md", reply: "Run:\n\n´´´\nx\n´´´\n", whole: true},
	{name: "bare document between blocks", file: "a.md", reply: "´´´\nx\n´´´\n\nText\n\n´´´\ny\n´´´\n", whole: true},
	{
		name: "wrapped document", file: "README.md",
		reply: "Here:\n´´´markdown\n# T\n´´´sh\nx\n´´´\n\n´´´\ny\n´´´\nEnd\n´´´\nView it:\n´´´sh\ncat\n´´´",
		want:  "# T\n´´´sh\nx\n´´´\n\n´´´\ny\n´´´\nEnd\n",
	},
	{name: "wrapped under its name", file: "a.md", reply: "## a.md\n´´´md\n# T\n´´´\n\n´´´\ncat\n´´´", want: "# T\n"},
	{name: "wrapped without label", file: "a.md", reply: "Here:\n´´´\n# T\n´´´sh\nx\n´´´\n´´´\nDone.", want: "# T\n´´´sh\nx\n´´´\n"},
	{name: "wrapped in a longer fence", file: "a.md", reply: "´´´´md\n´´´\n\nx\n´´´\n´´´´\nDone.", want: "´´´\n\nx\n´´´\n"},
	{name: "wrapped and unclosed", file: "a.md", reply: "´´´md\n# T\n´´´sh\nx\n´´´\nEnd", want: "# T\n´´´sh\nx\n´´´\nEnd"},
}

func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

func TestExtract(t *testing.T) {
	t.Parallel()
	for _, c := range cases {
		if c.whole {
			c.want = c.reply
		}
		if got := Extract(ticks(c.reply), c.file); got != ticks(c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, ticks(c.want))
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, c := range cases {
		f.Add(ticks(c.reply), c.file)
	}
	f.Fuzz(func(t *testing.T, reply, file string) {
		got := Extract(reply, file)
		if utf8.ValidString(reply) && !utf8.ValidString(got) {
			t.Errorf("%q is not UTF-8", got)
		}
		// Only the removal of indentation or quote marks can make a draft differ from its reply.
		if !strings.ContainsAny(reply, " \t>") && !strings.Contains(reply, got) {
			t.Errorf("%q is not part of the reply", got)
		}
		if !hasFence(reply) && WithoutReasoning(reply) == reply && got != reply {
			t.Errorf("a plain reply became %q", got)
		}
		// Any text comes back from a fence that is longer than all of its own.
		marks := strings.Repeat("`", strings.Count(reply, "`")+3)
		code := "package a\n" + reply + "\n"
		if got := Extract("Here:\n"+marks+"go\n"+code+marks+"\n", "a.go"); got != code && WithoutReasoning(code) == code {
			t.Errorf("fenced text became %q", got)
		}
	})
}

// BenchmarkExtract uses the largest replies, made of what a model in a loop might repeat.
func BenchmarkExtract(b *testing.B) {
	for name, unit := range map[string]string{
		"code": "x = 1\n", "fences": "```\n", "labels": "```py\n", "quotes": ">", "lists": "- ", "items": "- a\n", "strings": "'''\n```\n'''\n",
	} {
		b.Run(name, func(b *testing.B) {
			reply := strings.Repeat(unit, 4<<20/len(unit)) + "\n```py\nx\n```\n"
			for b.Loop() {
				Extract(reply, "a.py")
			}
		})
	}
}
