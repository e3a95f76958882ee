package main

import (
	"context"
	"time"
)

// restart times how soon the calls of a killed run are made again by the same command.
func restart(ctx context.Context, b *bench, on backend) ([]row, error) {
	r, err := b.newRig(ctx, on, script{draftTime: measureLimit})
	if err != nil {
		return nil, err
	}
	defer r.close()
	file, err := r.taskFile(defaultSlots)
	if err != nil {
		return nil, err
	}
	var killed time.Time
	for round := 1; round <= 2; round++ {
		run, err := r.start(b.redraft, "run", "-f", file)
		if err == nil {
			err = until(ctx, "every call starts", func() bool { return r.models.traffic().calls == round*defaultSlots })
		}
		if err != nil {
			return nil, err
		}
		if round == 1 {
			killed = time.Now()
		}
		if err := run.kill(); err != nil {
			return nil, err
		}
	}
	delay := r.models.traffic().lastStart.Sub(killed)
	return []row{
		newRow("A killed run's calls start again after", "%.2f s (the last of %d)", delay.Seconds(), defaultSlots).
			against("1 s or less", delay <= time.Second),
	}, nil
}
