package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
)

func (a *app) doctor() *cobra.Command {
	var options redraft.DiagnoseOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to mend each fault",
		Long: `Check the settings and where each came from, the store and its durability, the
fleet on Redis, unsent webhooks, both models, the claude program and its login, and
the sandbox. It exits 1 on a fault, and pays for nothing without --live.`,
		Example: "  redraft doctor\n  redraft doctor --live",
		Args:    arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Unlike any other command, this one goes on with what is left of bad settings.
			config, err := redraft.ConfigFromEnv()
			findings := faultsOf(err)
			config.Lazy, config.Logger = true, a.logs.forPerson(a.err)
			if client, err := redraft.Open(cmd.Context(), config); err != nil {
				findings = append(findings, faultsOf(err)...)
			} else {
				defer client.Close()
				findings = append(findings, client.Diagnose(cmd.Context(), options)...)
			}
			if err := cmd.Context().Err(); err != nil {
				return err // What an interrupt cut off is no fault.
			}
			return a.printFindings(findings)
		},
	}
	cmd.Flags().BoolVar(&options.Live, "live", false, "also make one small call to each model")
	return cmd
}

func faultsOf(err error) []redraft.Finding {
	if err == nil {
		return nil
	}
	var findings []redraft.Finding
	for line := range strings.SplitSeq(err.Error(), "\n") {
		findings = append(findings, redraft.Finding{Subject: "setting", Severity: redraft.SeverityFault, Message: line})
	}
	return findings
}

func (a *app) printFindings(findings []redraft.Finding) error {
	colours := map[redraft.Severity]display.Style{
		redraft.SeverityOK: display.Green, redraft.SeverityWarning: display.Yellow, redraft.SeverityFault: display.Red,
	}
	counts := map[redraft.Severity]int{}
	for _, f := range findings {
		a.out.Printf("%s %-9s %s\n", a.out.Paint(colours[f.Severity], display.Pad(string(f.Severity), 8)), f.Subject, display.Clean(f.Message))
		counts[f.Severity]++
	}
	switch faults, warnings := counts[redraft.SeverityFault], counts[redraft.SeverityWarning]; {
	case faults > 0:
		a.out.Printf("\n%s to mend.\n", display.Count(faults, "fault"))
		return exit(exitError)
	case warnings > 0:
		a.out.Printf("\nRedraft is ready, with %s.\n", display.Count(warnings, "warning"))
	default:
		a.out.Printf("\nRedraft is ready.\n")
	}
	return nil
}
