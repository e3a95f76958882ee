package spec

import "testing"

func TestParseShare(t *testing.T) {
	for text, want := range map[string]float64{
		"7%": 0.07, "0.07": 0.07, " 2,5 %": 0.025, "0.1%": 0.001, "20%": 0.2,
		"5": 0, "0": 0, "0%": 0, "21%": 0, "0.05%": 0, "-5%": 0, "NaN": 0, "": 0,
	} {
		if got, err := ParseShare(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %v and %v, want %v", text, got, err, want)
		}
	}
}
