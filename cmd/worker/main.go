// Command worker is "redraft worker" as a program of its own.
package main

import (
	"os"

	"github.com/redraft/redraft/internal/cli"
)

func main() { os.Exit(cli.Main("worker", os.Args[1:])) }
