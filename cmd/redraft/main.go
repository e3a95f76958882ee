// Command redraft has a cheap model draft your tasks and Claude review them. See "redraft --help".
package main

import (
	"os"

	"github.com/redraft/redraft/internal/cli"
)

func main() { os.Exit(cli.Main("redraft", os.Args[1:])) }
