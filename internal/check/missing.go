package check

import (
	"path"
	"regexp"
	"strings"

	"github.com/redraft/redraft/tasks"
)

// A need is a kind of thing that a check can lack.
type need int

const (
	needProgram need = iota
	needFolder
	needPythonModule
	needNodePackage
	// needGoModule is something that go.mod asks for, and needGoPackage an import that it does not provide.
	needGoModule
	needGoPackage
)

// A missing is one thing that a check's output says is not there.
type missing struct {
	need need
	name string
	// line is where the output says so.
	line string
}

// symptoms are how shells and toolchains say that something is missing. The first group is its name.
var symptoms = []struct {
	need    need
	pattern *regexp.Regexp
}{
	{needFolder, regexp.MustCompile(`(?m)sh: .*?((?:\.?\bvenv|node_modules)/[^\s:]+): (?:not found|No such file).*`)},
	{needFolder, regexp.MustCompile(`(?m)Cannot find module '(?:[^']*/)?(node_modules/[^']+)'`)},
	{needProgram, regexp.MustCompile(`(?m)^\S+: (?:(?:line )?\d+: )?(?:exec: )?['‘]?([^\s'’]+)['’]?: (?:not found|command not found|No such file or directory)$`)},
	{needPythonModule, regexp.MustCompile(`No module named '?(\w+)[\w.]*'?`)},
	{needNodePackage, regexp.MustCompile(`Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)(?:/[^']*)?'`)},
	{needGoModule, regexp.MustCompile(`go: downloading (\S+) v(?s:.*?)module lookup disabled by GOPROXY=off`)},
	{needGoModule, regexp.MustCompile(`([^\s@]+)@\S+: (?:module lookup disabled by GOPROXY=off|missing go.sum entry)`)},
	{needGoModule, regexp.MustCompile(`missing go.sum entry for module providing package ([^\s;]+)`)},
	{needGoModule, regexp.MustCompile(`go\.mod requires (go >= \S+) \(running go [^)]*\)`)},
	{needGoPackage, regexp.MustCompile(`no required module provides package ([^\s;:]+)`)},
}

// findMissing lists what a failed check says that it lacks.
func findMissing(result tasks.CheckResult) []missing {
	if result.Passed {
		return nil
	}
	// A check can do without a program unless the shell, or make, gave up for the lack of it.
	gaveUp := result.ExitCode == 127 || strings.Contains(result.Output, "Error 127")
	var found []missing
	for _, symptom := range symptoms {
		for _, match := range symptom.pattern.FindAllStringSubmatch(result.Output, -1) {
			if symptom.need != needProgram || gaveUp {
				found = append(found, missing{symptom.need, match[1], summary(match[0])})
			}
		}
	}
	return found
}

// fix says how to provide what is missing.
func (m missing) fix() string {
	const list = " in REDRAFT_SANDBOX_READ (see docs/checks.md)"
	switch m.need {
	case needProgram:
		return "install " + path.Base(m.name) + " in a folder on PATH, or list the project's .venv or node_modules" + list
	case needPythonModule:
		return "install it in the project's .venv, and list that folder" + list
	case needGoModule, needGoPackage:
		return "make go build ./... work in the project on this host, with go mod tidy, go mod download or a newer Go"
	default:
		return "install the project's dependencies, and list their folder" + list
	}
}
