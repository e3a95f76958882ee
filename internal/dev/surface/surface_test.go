package surface

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/redraft/redraft/internal/cli"
	"github.com/redraft/redraft/internal/server"
	"github.com/redraft/redraft/internal/settings"
)

var update = flag.Bool("update", false, "add what is new to surface.txt")

func TestNothingLeavesTheSurface(t *testing.T) {
	listing, err := os.ReadFile("surface.txt")
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(listing), func(r rune) bool { return r == '\n' || r == '\r' })
	present := slices.Concat(
		goAPI(t, "../../.."), goAPI(t, "../../../tasks"), goAPI(t, "../../../pipeline"), programs(t), commandLine(cli.Commands()),
		prefixed("setting ", settings.Names()), prefixed("route ", server.Routes()))

	for _, line := range promised {
		if !slices.Contains(present, line) {
			t.Errorf("users rely on this, and it is gone or changed: %s", line)
		}
	}
	for _, line := range present {
		if !slices.Contains(promised, line) && !*update {
			t.Errorf("this is new; if it is to be kept for good, run with -update: %s", line)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, present...))))
		if err := os.WriteFile("surface.txt", []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheManualNamesEveryCommandAndFlag(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range commandLine(cli.Commands()) {
		words := strings.Fields(line)
		if name := words[len(words)-1]; words[0] != "exit" && name != "redraft" && !strings.Contains(string(manual), "`"+name) {
			t.Errorf("docs/cli.md lacks %s", line)
		}
	}
}

func programs(t *testing.T) (lines []string) {
	folders, err := os.ReadDir("../../../cmd")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		lines = append(lines, "program "+folder.Name())
	}
	return lines
}

func commandLine(root *cobra.Command) []string {
	lines := prefixed("exit ", regexp.MustCompile(`(?m)^  \d+`).FindAllString(root.Annotations["epilogue"], -1))
	for _, cmd := range append(root.Commands(), root) {
		lines = append(lines, "command "+cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				lines = append(lines, fmt.Sprintf("flag %s --%s", cmd.CommandPath(), f.Name))
			}
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("flag %s -%s", cmd.CommandPath(), f.Shorthand))
			}
		})
	}
	return lines
}

func prefixed(prefix string, lines []string) []string {
	var all []string
	for _, line := range lines {
		all = append(all, prefix+strings.TrimSpace(line))
	}
	return all
}
