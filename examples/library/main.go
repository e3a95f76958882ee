// This program runs one task through Redraft's Go package, with the settings of the command line.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	config, err := redraft.ConfigFromEnv()
	if err != nil {
		return err
	}
	client, err := redraft.Open(ctx, config)
	if err != nil {
		return err
	}
	defer client.Close()

	job, err := client.Run(ctx, tasks.Spec{
		Task:           "Explain what a job queue is, in two sentences.",
		ReviewCriteria: "Two sentences, and no jargon.",
	})
	if err != nil {
		return err
	}
	// A job that was rejected or failed is no error of Run's.
	if !job.Approved {
		return fmt.Errorf("the job ended as %s; see: redraft status %s", job.State, job.ID)
	}
	fmt.Printf("Approved at attempt %d:\n%s\n", job.Attempts, job.FinalOutput)
	return nil
}
