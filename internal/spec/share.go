package spec

import (
	"fmt"
	"strconv"
	"strings"
)

// The range of a spot check's rate.
const leastShare, mostShare = 0.001, 0.2

// ParseShare reads a spot check's rate, written as 5%, 2,5 % or 0.05.
func ParseShare(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if number = strings.Replace(strings.TrimSpace(number), ",", ".", 1); isPercent {
		number += "e-2" // Dividing by 100 could round otherwise, and 7% must be the same batch as 0.07.
	}
	rate, err := strconv.ParseFloat(number, 64)
	if err != nil || rate == 0 || shareProblem(rate) != "" {
		return 0, fmt.Errorf("%s is no rate from 0.1%% to 20%%; write it as 5%% or 0.05", Quote(text))
	}
	return rate, nil
}

func shareProblem(rate float64) string {
	if rate == 0 || rate >= leastShare && rate <= mostShare {
		return ""
	}
	return fmt.Sprintf("is %v; it must be from %v to %v, which is 0.1%% to 20%%", rate, leastShare, mostShare)
}
