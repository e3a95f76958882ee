package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/redraft/redraft/internal/cli/display"
)

const helpWidth = 80

// The annotations that shape a command's help.
const (
	// groupsFlags is set on a command whose flags are listed in [flagGroups].
	groupsFlags = "groups-flags"
	// epilogue is text for the very end.
	epilogue = "epilogue"
)

func printHelp(cmd *cobra.Command, _ []string) {
	sections := slices.DeleteFunc(helpSections(cmd), func(section string) bool { return section == "" })
	fmt.Fprintln(cmd.OutOrStdout(), strings.Join(sections, "\n\n"))
}

func helpSections(cmd *cobra.Command) []string {
	usage, more := cmd.UseLine(), ""
	if cmd.HasAvailableSubCommands() {
		usage = cmd.CommandPath() + " COMMAND"
		more = fmt.Sprintf("Each command has its own help, with examples: %s --help", usage)
	}
	sections := []string{reflow(cmp.Or(cmd.Long, cmd.Short)), section("Usage:", "  "+usage), section("Examples:", cmd.Example)}
	for _, group := range cmd.Groups() {
		sections = append(sections, section(group.Title, commandList(cmd, group.ID)))
	}
	sections = append(sections, section("Commands:", commandList(cmd, "")))
	if cmd.Annotations[groupsFlags] != "" {
		sections = append(sections, groupedFlags(cmd)...)
	} else {
		sections = append(sections,
			section("Flags:", cmd.LocalFlags().FlagUsagesWrapped(helpWidth)),
			section("Global flags:", cmd.InheritedFlags().FlagUsagesWrapped(helpWidth)))
	}
	return append(sections, cmd.Annotations[epilogue], more)
}

// section is empty if its body is.
func section(title, body string) string {
	if body == "" {
		return ""
	}
	return title + "\n" + strings.TrimRight(body, "\n")
}

// reflow breaks each paragraph anew, unless it has indented lines.
func reflow(text string) string {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	for i, paragraph := range paragraphs {
		if !strings.ContainsRune(paragraph, '\t') && !strings.Contains("\n"+paragraph, "\n ") {
			paragraphs[i] = display.Paragraph(paragraph, helpWidth)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

func commandList(parent *cobra.Command, group string) string {
	var list strings.Builder
	for _, cmd := range parent.Commands() {
		if cmd.GroupID == group && !cmd.Hidden {
			fmt.Fprintf(&list, "  %-*s %s\n", cmd.NamePadding(), cmd.Name(), cmd.Short)
		}
	}
	return list.String()
}

// groupedFlags returns a section for each of [flagGroups].
func groupedFlags(cmd *cobra.Command) []string {
	var flags []*pflag.Flag
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })
	var sections []string
	for _, group := range flagGroups {
		listed := pflag.NewFlagSet(group.title, pflag.ContinueOnError)
		listed.SortFlags = false
		for _, name := range group.flags {
			if flag := cmd.Flags().Lookup(name); flag != nil {
				listed.AddFlag(flag)
			}
		}
		for _, flag := range flags {
			if unplacedGroup(flag.Name) == group.title {
				listed.AddFlag(flag)
			}
		}
		sections = append(sections, section(group.title, listed.FlagUsagesWrapped(helpWidth)))
	}
	return sections
}
