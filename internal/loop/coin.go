package loop

import "github.com/redraft/redraft/tasks"

// A Coin is what came of the one toss that a spot check gives a job. It is empty until then.
type Coin string

// A sample that is rejected or gets no verdict is a strike, and stays one whatever becomes of its job.
const (
	CoinSkipped  Coin = "skipped"  // The newest draft goes out unreviewed.
	CoinSample   Coin = "sample"   // It is a sample that waits for its verdict.
	CoinPassed   Coin = "passed"   // The sample was approved.
	CoinRejected Coin = "rejected" // The sample was rejected.
	CoinUnjudged Coin = "unjudged" // The sample got no verdict.
	CoinVoid     Coin = "void"     // The job is reviewed, but as no sample.
)

// dueForCoin reports whether the newest draft is the job's first to pass everything before the review.
func (j *Job) dueForCoin() bool {
	last := j.Newest()
	if !j.Rules.SpotCheck || j.Coin != "" || last == nil || last.fellShort() || last.Verdict != nil || len(j.Instructions()) > 0 {
		return false
	}
	checked := !j.Rules.Check || last.Check != nil
	screened := j.Rules.Screener == Model{} || last.Screen != nil && last.Screen.Verdict != nil && last.Screen.Verdict.Approved
	return checked && screened
}

// AwaitsCoin reports whether the job waits for [Job.Toss].
func (j *Job) AwaitsCoin() bool { return j.State == tasks.Waiting && j.dueForCoin() }

// Toss gives a job that awaits it its coin: skipped, sample or void.
func (j *Job) Toss(coin Coin) {
	j.Coin = coin
	j.proceed()
}

// Unreviewed reports whether the job's result went out without the review that it asked for.
func (j *Job) Unreviewed() bool { return j.State == tasks.Completed && j.Coin == CoinSkipped }

// RequireReview takes back a coin that let the job go unreviewed.
func (j *Job) RequireReview() {
	if j.Coin == CoinSkipped {
		j.Coin = CoinVoid
	}
}

// closeSample notes the verdict on a sample, or that none will come.
func (j *Job) closeSample(verdict *Verdict) {
	switch {
	case j.Coin != CoinSample:
	case verdict == nil:
		j.Coin = CoinUnjudged
	case verdict.Approved:
		j.Coin = CoinPassed
	default:
		j.Coin = CoinRejected
	}
}
