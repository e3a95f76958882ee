package cli_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/redraft/redraft/internal/cli"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

var (
	listedFlag    = regexp.MustCompile(`(?m)^  (?:-\w,|   ) --([\w-]+)`)
	listedCommand = regexp.MustCompile(`(?m)^  (\w+)  `)
)

// listed returns what a help lists under the title that starts so, or everywhere for "".
func listed(help, title string, entry *regexp.Regexp) (names []string) {
	for section := range strings.SplitSeq(help, "\n\n") {
		if strings.HasPrefix(section, title) && !strings.HasPrefix(section, "Examples:") {
			for _, match := range entry.FindAllStringSubmatch(section, -1) {
				names = append(names, match[1])
			}
		}
	}
	return names
}

func TestHelpListsEveryFlagOnceWithin80Columns(t *testing.T) {
	t.Parallel()
	r, root := rig.New(t), cli.Commands()
	for _, cmd := range append(root.Commands(), root) {
		help := r.Run(append(strings.Fields(cmd.CommandPath())[1:], "--help")...).Exits(0).Stdout
		want := []string{"help"}
		for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) {
				if !flag.Hidden {
					want = append(want, flag.Name)
				}
			})
		}
		slices.Sort(want)
		if got := slices.Sorted(slices.Values(listed(help, "", listedFlag))); !slices.Equal(got, want) {
			t.Errorf("%s lists %v, want %v", cmd.Name(), got, want)
		}
		for line := range strings.SplitSeq(help, "\n") {
			if len(line) > 80 {
				t.Errorf("a line of the help of %s is over 80 columns: %s", cmd.Name(), line)
			}
		}
	}
}

func TestHelpBeginsWithWhatANewcomerNeeds(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	help := r.Run("--help").Exits(0).Stdout
	if got, want := listed(help, "", listedCommand)[:5], []string{"demo", "init", "doctor", "run", "status"}; !slices.Equal(got, want) {
		t.Errorf("the first commands are %v, want %v", got, want)
	}
	for _, help := range []string{
		r.Run("run", "--help").Exits(0).Stdout,
		r.Launch(r.Command(rig.Program(t, "enqueue"), "--help")).Wait().Exits(0).Stdout,
	} {
		if got, want := listed(help, "", listedFlag)[:5], []string{"file", "rows", "criteria", "check", "budget"}; !slices.Equal(got, want) {
			t.Errorf("the first flags are %v, want %v", got, want)
		}
		if got := listed(help, "The batch:", listedFlag); !slices.Contains(got, "priority") {
			t.Errorf("a batch field that no group names is not among %v", got)
		}
	}
}
