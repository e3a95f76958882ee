package check

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// A Baseline is a job's check on its project as it was before any draft. It holds nothing that a model wrote,
// so no draft can make it fail.
type Baseline struct {
	// Request has the task's own files, and a project.
	Request Request
	// Writable has the names and globs of what the job, and the steps that it waits for, may write.
	Writable change.List
	// Task is what the job is asked to do.
	Task string
}

// SeemsToLack reports whether a check failed with a message of a missing program or module.
func SeemsToLack(result tasks.CheckResult) bool { return len(findMissing(result)) > 0 }

// Judge returns an error if result, which is that of b.Request, shows that something is missing which no draft
// can supply or do without. In doubt it returns nil, since most checks fail until their draft is there.
func (b Baseline) Judge(ctx context.Context, result tasks.CheckResult) error {
	lacks := findMissing(result)
	if len(lacks) == 0 {
		return nil
	}
	manifests, err := b.Request.Project.Blobs.Read(ctx, slices.DeleteFunc(slices.Clone(b.Request.tree().Under("")), func(entry tree.Entry) bool {
		return !manifestName.MatchString(path.Base(entry.Path))
	}))
	if err != nil {
		return ReadError{err}
	}
	for _, lack := range lacks {
		if !b.canMend(lack, result.Output, manifests) {
			return fmt.Errorf("the check fails on the untouched project, in a way that no draft can mend: %q; %s", lack.line, lack.fix())
		}
	}
	return nil
}

var (
	// manifestName matches the files that declare a project's dependencies.
	manifestName = regexp.MustCompile(`^(package\.json|requirements.*\.txt|pyproject\.toml|setup\.(py|cfg)|Pipfile)$`)
	// definesCommands matches a command that may take programs or shell functions from the project.
	definesCommands = regexp.MustCompile(`\bPATH=|(^|[;&|({\n]\s*|then\s+)(\.|source|eval)\s|\$\(|` + "`")
	// pythonTools are run with python -m, and are never a project's own modules.
	pythonTools = strings.Fields("pytest mypy ruff flake8 pylint black coverage tox pyright")
)

func (b Baseline) canMend(lack missing, output string, manifests map[string]string) bool {
	command := b.Request.Command
	// A dependency that the project declares is meant to be there, unless the task is to remove it.
	declared := lack.need == needGoModule
	for name, content := range manifests {
		declared = declared || hasWord(content, lack.name) && !b.Writable.Allows(name)
	}
	mayDrop := b.namesWritable(command+"\n"+output) && (!declared || hasWord(b.Task, lack.name))

	switch lack.need {
	case needFolder:
		return b.Writable.Allows(lack.name)
	case needProgram:
		if strings.Contains(lack.name, "/") { // It may be a file that the check builds.
			return !path.IsAbs(lack.name) || !hasWord(command, lack.name) || strings.HasPrefix(lack.name, "/tmp/") || strings.HasPrefix(lack.name, "/check/")
		}
		if hasWord(command, lack.name) && !definesCommands.MatchString(command) {
			// Bash says the same of a script that it cannot open.
			return strings.HasSuffix(lack.line, "directory") && !strings.Contains(lack.line, "env:")
		}
		return mayDrop || !declared && slices.ContainsFunc(b.Writable, mayBeScript)
	case needPythonModule:
		if slices.Contains(pythonTools, lack.name) {
			return b.hasPart(lack.name)
		}
		return mayDrop && !hasWord(command, lack.name) || b.hasPart(lack.name) || b.mayCreate(lack.name)
	case needNodePackage:
		return mayDrop || !declared && (b.hasPart(lack.name) || slices.ContainsFunc(b.Writable, mayBeScript))
	case needGoPackage:
		return mayDrop || b.Writable.Allows("go.mod") || b.hasPart(path.Base(lack.name)) || b.mayCreate(path.Base(lack.name))
	default:
		return mayDrop || b.Writable.Allows("go.mod")
	}
}

// namesWritable reports whether text has the path of a file of the project that a draft may change.
func (b Baseline) namesWritable(text string) bool {
	return slices.ContainsFunc(b.Request.tree().Under(""), func(entry tree.Entry) bool {
		return strings.Contains(text, entry.Path) && b.Writable.Allows(entry.Path) && hasWord(text, entry.Path)
	})
}

// hasPart reports whether a folder or file of the project, or one that a draft may write, has this name before
// its extension.
func (b Baseline) hasPart(name string) bool {
	has := func(file string) bool {
		return strings.Contains("/"+file, "/"+name+"/") || strings.TrimSuffix(path.Base(file), path.Ext(file)) == name && path.Ext(file) != ".ini"
	}
	return slices.ContainsFunc(b.Writable, has) || slices.ContainsFunc(b.Request.tree().Under(""), func(entry tree.Entry) bool { return has(entry.Path) })
}

// mayCreate reports whether a glob lets a draft make a folder or a Python file of this name.
func (b Baseline) mayCreate(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.Join(b.Writable, "/"), "/"), func(part string) bool {
		return doublestar.MatchUnvalidated(part, name) || doublestar.MatchUnvalidated(part, name+".py")
	})
}

// mayBeScript reports whether a name or glob takes in files that say which programs a check runs.
func mayBeScript(pattern string) bool {
	extension := path.Ext(pattern)
	return slices.Contains([]string{"", ".sh", ".bash", ".mk", ".json", ".toml", ".yaml", ".yml"}, extension) || strings.ContainsAny(extension, "*?[{")
}

func hasWord(text, word string) bool {
	found, _ := regexp.MatchString(`(?i)(^|[^\w-])`+regexp.QuoteMeta(word)+`($|[^\w-])`, text) // Bytes that are no UTF-8 match nothing.
	return found
}
