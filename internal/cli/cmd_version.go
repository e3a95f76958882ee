package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker for a release build.
var release string

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and the build",
		Example: "  redraft version",
		Args:    arguments(),
		RunE:    func(*cobra.Command, []string) error { return a.out.Text(build()) },
	}
}

func build() string {
	return fmt.Sprintf("redraft %s, built with %s for %s/%s", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// version falls back on what the go command recorded, which names the commit of a clone.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
