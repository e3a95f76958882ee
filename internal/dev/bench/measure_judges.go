package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

// judgeRuns is how many runs are averaged, since each batch draws its own sample.
const judgeRuns = 10

// A recording holds two judges' verdicts on the three drafts of each task, as a y or an n for each.
type recording []struct{ cheap, strong string }

var threeVerdicts = regexp.MustCompile(`^[yn]{3}$`)

func readRecording(path string) (recording, error) {
	if path == "" {
		return nil, errors.New("give the recorded judges with -verdicts FILE")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(lines) < 2 || !slices.Equal(lines[0], []string{"item", "cheap", "strong"}) {
		return nil, fmt.Errorf("%s needs the header item,cheap,strong and at least one row", path)
	}
	r := make(recording, len(lines)-1)
	for i, line := range lines[1:] {
		if !threeVerdicts.MatchString(line[1]) || !threeVerdicts.MatchString(line[2]) {
			return nil, fmt.Errorf("%s line %d: each judge needs three verdicts, such as nny", path, i+2)
		}
		r[i].cheap, r[i].strong = line[1], line[2]
	}
	return r, nil
}

func (r recording) judge(model string, task, draft int) bool {
	if model == listedScreener {
		return r[task].cheap[draft] == 'y'
	}
	return r[task].strong[draft] == 'y'
}

// A replay is what one run on a recording came to. Escaped results are those that the strong judge rejects.
type replay struct{ results, reviews, screens, escaped float64 }

func (b *bench) replay(ctx context.Context, r recording, screener string, spotCheck float64) (seen replay, err error) {
	list := specs(len(r), reviewed)
	for i := range list {
		list[i].Screener = screener
	}
	s := &service{judge: r.judge}
	err = b.withService(ctx, s, func(client *redraft.Client) error {
		batch, err := client.RunBatch(ctx, tasks.Submission{Tasks: list, SpotCheck: spotCheck}, redraft.RunOptions{})
		if err != nil {
			return err
		}
		seen = replay{results: float64(batch.Succeeded()), reviews: float64(calls(batch, tasks.StageReview)), screens: float64(calls(batch, tasks.StageScreen))}
		task := 0
		for job, err := range client.Results(ctx, batch.ID, redraft.Filter{}) {
			switch {
			case err != nil:
				return err
			case !slices.Contains([]tasks.State{tasks.Approved, tasks.Completed, tasks.Rejected}, job.State):
				return fmt.Errorf("job %s is %s", job.ID, job.State)
			case job.State != tasks.Rejected && !r.judge(listedReviewer, task, job.Attempts-1):
				seen.escaped++
			}
			task++
		}
		return nil
	})
	return seen, err
}

// judges replays real judges' verdicts: the cheap one screens, and the strong one reviews.
func judges(ctx context.Context, b *bench, _ backend) ([]row, error) {
	r, err := readRecording(b.verdicts)
	if err != nil {
		return nil, err
	}
	all, err := b.replay(ctx, r, "", 0)
	if err != nil {
		return nil, err
	}
	var each []float64
	var mean replay
	var mostEscaped float64
	for range judgeRuns {
		run, err := b.replay(ctx, r, listedScreener, 0.05)
		if err != nil {
			return nil, err
		}
		each, mostEscaped = append(each, run.reviews/run.results), max(mostEscaped, run.escaped)
		mean.results += run.results / judgeRuns
		mean.reviews += run.reviews / judgeRuns
		mean.screens += run.screens / judgeRuns
		mean.escaped += run.escaped / judgeRuns
	}
	reviews := mean.reviews / mean.results
	return []row{
		newRow("Strong reviews for each result, all reviewed", "%.2f (%.0f results of %d tasks)", all.reviews/all.results, all.results, len(r)),
		newRow("Strong reviews for each result, with a screener and a spot check of 5%", "%.2f (%.2f to %.2f in %d runs; %.0f results, %.2f screenings for each)",
			reviews, slices.Min(each), slices.Max(each), judgeRuns, mean.results, mean.screens/mean.results).against("0.45 or less", reviews <= 0.45),
		newRow("Unreviewed results that the strong judge rejects, in those runs", "%.1f on average, and at most %.0f, of %d tasks", mean.escaped, mostEscaped, len(r)),
	}, nil
}
