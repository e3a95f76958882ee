// Command reviewer is "redraft reviewer" as a program of its own.
package main

import (
	"os"

	"github.com/redraft/redraft/internal/cli"
)

func main() { os.Exit(cli.Main("reviewer", os.Args[1:])) }
