package draft

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// definition matches a line that begins a function or a type. One of its groups is the name.
	definition = regexp.MustCompile(`(?m)^[ \t]*(?:(?:export|default|async|pub(?:\(\w+\))?|public|private|internal|static|abstract|final|data|local) +)*(?:` +
		`(?:def|defmodule|class|function\*?|func(?: \([^)\n]*\))?|fn|fun|sub|struct|enum|interface|trait|module|type) +(\w+)` +
		`|(?:const|let|var) +(\w+)[^=\n]*= *(?:async *)?(?:function\b|(?:\([^)\n]*\)[^=\n]*|\w+ *)=>)` +
		`|(\w+) *= *lambda\b)` +
		`|^(?:\w[\w:<>,]*[ *&]+)+([\w:]+)\([^;\n]*\)\s*\{`)
	importLine = regexp.MustCompile(`(?m)^(?:import\b|from \S+ import\b|#include\b|using |use |package |require\b|.*\brequire\().*`)
	// programLine matches a line that a script has and a mere value or formula does not.
	programLine = regexp.MustCompile(`(?m)^(?:#!|(?:print|console\.log|puts|echo|export|module\.exports)\b)|\A\s+\S[\s\S]*\breturn\b`)
)

// choose returns the block that holds file. A block with the file's name comes first, then one in
// its language. It reports false if all blocks are empty.
func choose(blocks []Block, file string) (Block, bool) {
	blocks = withoutAsides(blocks, file)
	language := fileLanguage(file)
	// A shell line is an instruction to the reader, unless the file may be a script itself.
	mayHold := func(b Block) bool { return b.Language == language || !isTerminal(b.Language) || !isKnown(language) }
	named := func(b Block) bool {
		return b.Name != "" && sameFile(b.Name, file) && mayHold(b) && (!b.isDiff() || language == "diff")
	}
	for _, fits := range []func(Block) bool{
		func(b Block) bool { return named(b) && rooted(b.Name) == rooted(file) },
		named,
		func(b Block) bool { return b.Language == language && !isCompanion(b.Name, file) },
		func(b Block) bool { return b.Language == language },
		func(b Block) bool { return mayHold(b) && !isCompanion(b.Name, file) },
		mayHold,
		func(Block) bool { return true },
	} {
		fitting := slices.DeleteFunc(slices.Clone(blocks), func(b Block) bool { return !fits(b) || isBlank(b.Text) })
		if len(fitting) > 0 {
			return pastExamples(fitting, file), true
		}
	}
	return Block{}, false
}

// isCompanion reports whether name is that of a file beside the wanted one, such as its header or its
// tests. Any other name may be the model's own choice for the wanted file.
func isCompanion(name, file string) bool {
	return name != "" && (!strings.EqualFold(path.Ext(name), path.Ext(file)) || isTest(baseName(name)) && !isTest(baseName(file)))
}

func isTest(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "test") || strings.Contains(name, "_test.") || strings.Contains(name, ".test.")
}

// pastExamples returns the first block that defines something, unless a script stands before it.
func pastExamples(blocks []Block, file string) Block {
	if len(blocks) == 1 || !isProgramming(fileLanguage(file)) {
		return blocks[0]
	}
	for i, b := range blocks {
		names := definedNames(b.Text)
		if len(names) == 0 || importsFile(b.Text, file) || isTest(names[0]) && !isTest(baseName(file)) {
			continue
		}
		for _, earlier := range blocks[:i] {
			if isScript(earlier.Text, names) {
				return earlier
			}
		}
		return b
	}
	return blocks[0]
}

func definedNames(code string) []string {
	const enough = 64
	var names []string
	for _, match := range definition.FindAllStringSubmatch(code, enough) {
		names = append(names, strings.Join(match[1:], ""))
	}
	return names
}

// isScript reports whether code does something of its own, without the names that are defined later.
func isScript(code string, definedLater []string) bool {
	uses := func(name string) bool { return strings.Contains(code, name+"(") }
	return !slices.ContainsFunc(definedLater, uses) && (importLine.MatchString(code) || programLine.MatchString(code))
}

// importsFile reports whether code is a user of file, and so cannot be that file.
func importsFile(code, file string) bool {
	module := strings.TrimSuffix(baseName(file), path.Ext(file))
	return hasLine(code, "import "+module) || strings.Contains("\n"+code, "\nfrom "+module+" import ")
}
