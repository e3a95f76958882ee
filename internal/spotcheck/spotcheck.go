// Package spotcheck decides which of a batch's drafts are reviewed. It does no I/O.
//
// For N jobs and a rate t, let B = floor(tN) and c = max(1, isqrt(B)), and let q be the smallest chance with
// P[Binomial(B+c, q) < c] <= 0.05.
//
//  1. Each job meets a coin once. With chance q its draft is a sample and is reviewed; otherwise it goes out.
//  2. A sample that is rejected or gets no verdict is a strike. After c strikes, everything is reviewed.
//  3. No coin is tossed while the strikes and the open samples together number c or more.
//
// So more than B bad drafts go out only if fewer than c of the first B+c were sampled, which happens in 5% of
// runs at most. Only the coins are random: the order of the drafts and the speed of the reviews do not matter.
package spotcheck

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/mathext"

	"github.com/redraft/redraft/internal/loop"
)

// risk is the share of runs in which the bound may break.
const risk = 0.05

// A Plan is one batch's spot check. Its JSON is stored.
type Plan struct {
	Rate float64 `json:"rate"`
	// Bound, StrikeLimit and Chance are B, c and q.
	Bound       int     `json:"bound"`
	StrikeLimit int     `json:"strike_limit"`
	Chance      float64 `json:"chance"`
	// Secret keys the coins, so that no input can be arranged around them and no crash tosses one again.
	Secret string `json:"secret"`
}

// New plans a spot check over the jobs that ask for a review.
func New(jobs int, rate float64, secret string) Plan {
	const steps = 10_000_000
	bound := int(rate*float64(jobs) + 1e-9) // 0.29 * 100 is just under 29.
	limit := max(1, int(math.Sqrt(float64(bound))))
	chance := sort.Search(steps, func(step int) bool {
		// This is P[Binomial(bound+limit, q) < limit].
		return mathext.RegIncBeta(float64(bound+1), float64(limit), 1-float64(step)/steps) <= risk
	})
	return Plan{Rate: rate, Bound: bound, StrikeLimit: limit, Chance: float64(chance) / steps, Secret: secret}
}

// A Score is where a batch's samples stand.
type Score struct {
	// Open samples wait for their verdict.
	Open, Strikes int
}

// ScoreOf takes the number of jobs that have each coin.
func ScoreOf(jobsWith func(loop.Coin) int) Score {
	return Score{Open: jobsWith(loop.CoinSample), Strikes: jobsWith(loop.CoinRejected) + jobsWith(loop.CoinUnjudged)}
}

// StruckOut reports whether every further draft is reviewed.
func (p Plan) StruckOut(score Score) bool { return score.Strikes >= p.StrikeLimit }

// MustWait reports whether the open samples could still strike the batch out, so that no coin may be tossed.
func (p Plan) MustWait(score Score) bool {
	return !p.StruckOut(score) && score.Strikes+score.Open >= p.StrikeLimit
}

// Toss returns job n's coin and adds it to the score, or reports that the job must wait.
func (p Plan) Toss(n int, score *Score) (coin loop.Coin, tossed bool) {
	switch {
	case p.MustWait(*score):
		return "", false
	case p.StruckOut(*score):
		return loop.CoinVoid, true
	case p.draw(n) >= p.Chance:
		return loop.CoinSkipped, true
	}
	score.Open++
	return loop.CoinSample, true
}

// draw is uniform from 0 to below 1.
func (p Plan) draw(n int) float64 {
	mac := hmac.New(sha256.New, []byte(p.Secret))
	mac.Write([]byte(strconv.Itoa(n)))
	return float64(binary.BigEndian.Uint64(mac.Sum(nil))>>11) / (1 << 53)
}
