package demo

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

const (
	catalogRows = 500
	catalogTask = "Write a shop's description of item {{item}}: a {{color}} stoneware {{thing}}, dishwasher safe."
	description = "This %s %s is thrown from stoneware and glazed by hand, so no two are quite alike. It has a " +
		"comfortable weight, a smooth rim and an unglazed foot that sits steady on the table. Use it every day, " +
		"or keep it for guests: it goes as well with plain linen as with the rest of the range. %s"
	care      = "When the meal is over, it can go straight into the dishwasher."
	wrongCare = "Wash it by hand only."
	// One first draft in oneBadIn is wrong. That is too few to strike the spot check out, whichever are sampled.
	oneBadIn = 125
)

var (
	colors = []string{"white", "blue", "green", "grey", "black", "red", "yellow"}
	things = []string{"mug", "bowl", "plate", "jug", "teapot", "platter"}

	catalogItem = regexp.MustCompile(`description of item (\d+):`)
)

func product(item int) (color, thing string) {
	return colors[item%len(colors)], things[item%len(things)]
}

// catalog is a batch large enough for a spot check to pay.
func catalog() tasks.Submission {
	rows := func(yield func(tasks.Row, error) bool) {
		for item := 1; item <= catalogRows; item++ {
			color, thing := product(item)
			if !yield(tasks.Row{{Column: "item", Value: strconv.Itoa(item)}, {Column: "color", Value: color}, {Column: "thing", Value: thing}}, nil) {
				return
			}
		}
	}
	return tasks.Submission{Name: "Catalog", Tasks: []tasks.Spec{{Task: catalogTask}}, Rows: rows, SpotCheck: 0.05}
}

// catalogReply answers a call about a row of the catalog, and reports whether it is one.
func (s *Tour) catalogReply(call scripted.Call) (scripted.Reply, bool) {
	match := catalogItem.FindStringSubmatch(call.Prompt)
	if match == nil {
		return scripted.Reply{}, false
	}
	item, _ := strconv.Atoi(match[1]) // The pattern matches only digits.
	color, thing := product(item)
	drafts := []draft{{reply: fmt.Sprintf(description, color, thing, care), feedback: "Accurate, and it reads well."}}
	if item%oneBadIn == 0 {
		wrong := draft{reply: fmt.Sprintf(description, color, thing, wrongCare), rejected: true, feedback: "It is dishwasher safe. Say so."}
		drafts = []draft{wrong, drafts[0]}
	}
	return s.play(match[0], drafts, call), true
}
