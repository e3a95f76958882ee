// Command enqueue is "redraft enqueue" as a program of its own.
package main

import (
	"os"

	"github.com/redraft/redraft/internal/cli"
)

func main() { os.Exit(cli.Main("enqueue", os.Args[1:])) }
