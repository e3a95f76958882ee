package present

import (
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/tasks"
)

func TestASpotCheckSaysWhatItPromisedAndFound(t *testing.T) {
	for _, test := range []struct {
		check     tasks.SpotCheck
		want, not string
	}{
		{tasks.SpotCheck{Rate: 0.07, Bound: 70, SampleChance: 0.2}, "at most 70 of the results left unreviewed (7% of the jobs)", "too small"},
		{tasks.SpotCheck{Sampled: 9, Rejected: 1, Strikes: 3, Unreviewed: 40}, "Sampled 9, of which the reviewer rejected 1 and gave no verdict on 2; 40 went", "struck"},
		{tasks.SpotCheck{Rejected: 7, Strikes: 7, StrikeLimit: 7, StruckOut: true}, "struck out: failed samples reached the limit of 7", "no verdict"},
		{tasks.SpotCheck{SampleChance: 0.95}, "too small to save anything", "struck"},
		{tasks.SpotCheck{SampleChance: 0.95, Unreviewed: 1}, "too small to save much", "anything"},
	} {
		said := strings.Join(SpotCheck(tasks.Batch{Report: tasks.Report{SpotCheck: &test.check}}), " ")
		if !strings.Contains(said, test.want) || strings.Contains(said, test.not) {
			t.Errorf("of %+v it says %q", test.check, said)
		}
	}
}

func TestAForecastNeverShowsAnUnknownCostAsZero(t *testing.T) {
	batch := tasks.Batch{ReasonCode: tasks.ReasonTrial, Report: tasks.Report{Forecast: &tasks.Forecast{SubscriptionUSD: 2, Seconds: 90}}}
	const want = "The whole batch should cost an unknown amount, plus $2.00 at list price on the subscription, and take about 1m30s."
	if got := Forecast(batch, time.Duration.String); got != want {
		t.Errorf("got %q", got)
	}
}
