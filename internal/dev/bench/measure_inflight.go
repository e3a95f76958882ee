package main

import (
	"context"
	"time"
)

const manyCalls = 1000

// inFlight fills a worker's slots three times over. If it reuses connections, the server accepts no
// more of them than there are slots, give or take a few dials that lost a race.
func inFlight(ctx context.Context, b *bench, on backend) ([]row, error) {
	const count = 3 * manyCalls
	r, err := b.newRig(ctx, on, script{draftTime: 3 * time.Second})
	if err != nil {
		return nil, err
	}
	defer r.close()
	fleet, err := r.serve(ctx, manyCalls, "worker")
	if err != nil {
		return nil, err
	}
	if _, err := r.complete(ctx, batchOf(count, unreviewed)); err != nil {
		return nil, err
	}
	peak, err := fleet[0].peakMB()
	if err != nil {
		return nil, err
	}
	seen := r.models.traffic()
	return []row{
		newRow("Memory of one worker with 1,000 calls in flight", "%.0f MB at the peak (the server saw %d calls at once; tasks of %d bytes)",
			peak, seen.mostInFlight, len(taskText(count))).against("under 150 MB", peak < 150 && seen.mostInFlight == manyCalls),
		newRow("Its connections, counted at the server", "%d for %d calls", seen.connections, seen.calls).
			against("reused (1,100 at most)", seen.connections <= manyCalls*11/10),
	}, r.models.expect(count)
}
