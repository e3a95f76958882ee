package draft

import (
	"path"
	"slices"
	"strings"
)

const (
	markdown  = "markdown"
	plainText = "text"
	shell     = "shell"
)

// languages maps file extensions, file names and fence labels to one name for their language. A
// word that is not listed stands for itself, so "zig" still matches main.zig.
var languages = byAlias(
	"markdown md mdx mkd gfm",
	"shell sh bash zsh ksh shellscript",
	"python py py3 python3 python2 pyi pyw",
	"go golang",
	"javascript js jsx mjs cjs node nodejs",
	"typescript ts tsx mts cts",
	"rust rs",
	"ruby rb rake gemfile rakefile",
	"cpp c++ cc cxx hpp hh hxx c h", // A header may be in either language.
	"csharp cs c#",
	"fsharp fs fsx f#",
	"objc objective-c objectivec mm",
	"kotlin kt kts",
	"perl pl pm",
	"haskell hs",
	"elixir ex exs",
	"erlang erl",
	"clojure clj cljs",
	"julia jl",
	"ocaml ml",
	"solidity sol",
	"powershell ps1 psm1 pwsh",
	"batch bat cmd",
	"sql postgresql postgres pgsql psql mysql sqlite plsql plpgsql tsql",
	"html htm xhtml",
	"xml svg xsd xsl",
	"json jsonc json5 jsonl ndjson",
	"yaml yml",
	"ini cfg",
	"hcl tf terraform",
	"protobuf proto",
	"graphql gql",
	"latex tex",
	"diff patch",
	"dockerfile docker containerfile",
	"makefile make mk gnumakefile",
	"cmake cmakelists.txt",
	"text txt plaintext plain",
	"java", "php", "swift", "scala", "dart", "lua", "r", "css", "scss", "toml", "csv", "vue",
)

// byAlias maps every word of a group to the group's first.
func byAlias(groups ...string) map[string]string {
	names := map[string]string{}
	for _, group := range groups {
		aliases := strings.Fields(group)
		for _, alias := range aliases {
			names[alias] = aliases[0]
		}
	}
	return names
}

func isKnown(language string) bool { return languages[language] != "" }

// isTerminal reports whether a block in this language is typed at a prompt.
func isTerminal(language string) bool {
	return slices.Contains([]string{shell, "console", "terminal", "shell-session", "powershell", "batch"}, language)
}

// commentMarks lists languages by how their comments start.
var commentMarks = map[string]string{
	"#":    "python ruby perl elixir julia r php shell powershell yaml toml ini hcl graphql dockerfile makefile cmake markdown",
	"//":   "go javascript typescript rust cpp csharp fsharp objc kotlin solidity java php swift scala dart scss protobuf hcl zig",
	"/*":   "go javascript typescript rust cpp csharp objc kotlin java php swift scala dart css scss sql",
	"--":   "sql lua haskell",
	"<!--": "html xml vue markdown",
	";":    "ini clojure",
	"%":    "latex erlang",
}

// isComment reports whether a line is a comment in a language. "##" is taken for a heading of the reply.
func isComment(line, language string) bool {
	for marks, names := range commentMarks {
		if strings.HasPrefix(line, marks) && !strings.HasPrefix(line, "##") && slices.Contains(strings.Fields(names), language) {
			return true
		}
	}
	return false
}

// isProgramming reports whether a file in this language usually defines functions or types.
func isProgramming(language string) bool {
	return slices.Contains(strings.Fields("python go javascript typescript rust ruby cpp csharp kotlin perl elixir julia java php swift scala dart lua"), language)
}

// fileLanguage goes by the whole name (Makefile), the extension, and the stem (Dockerfile.dev).
func fileLanguage(file string) string {
	name := strings.ToLower(baseName(file))
	extension := name[strings.LastIndexByte(name, '.')+1:]
	stem, _, _ := strings.Cut(name, ".")
	switch {
	case isKnown(name):
		return languages[name]
	case isKnown(extension):
		return languages[extension]
	case stem == "dockerfile" || stem == "makefile":
		return stem
	}
	return extension
}

// labelLanguage reads a fence's label: "python", "Python:main.py", "{.py}", "rust,no_run", "main.py".
func labelLanguage(label string) string {
	label = strings.TrimLeft(label, "{.")
	if end := strings.IndexAny(label, ":,{}"); end >= 0 {
		label = label[:end]
	}
	if label == "" {
		return ""
	}
	return fileLanguage(label)
}

func baseName(file string) string { return path.Base(strings.ReplaceAll(file, `\`, "/")) }
