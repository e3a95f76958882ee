package cli

import (
	_ "embed" // For the starter files.
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
)

var (
	//go:embed starter/tasks.yaml
	starterTasks []byte
	//go:embed starter/env
	starterEnv []byte
)

func (a *app) init() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Write a starter tasks.yaml and .env",
		Long:    "Write a starter tasks.yaml and .env in this folder. It never overwrites a file.",
		Example: "  redraft init\n  redraft run -f tasks.yaml --dry-run",
		Args:    arguments(),
		RunE: func(*cobra.Command, []string) error {
			if err := errors.Join(a.create("tasks.yaml", starterTasks, 0o644), a.create(".env", starterEnv, 0o600)); err != nil {
				return err
			}
			a.err.Printf("\nNext:\n  redraft doctor\n  redraft run -f tasks.yaml --out generated/\n")
			return nil
		},
	}
}

func (a *app) create(name string, content []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		a.err.Printf("Kept your %s\n", name)
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil {
		a.err.Printf("Wrote %s\n", name)
	}
	return err
}
