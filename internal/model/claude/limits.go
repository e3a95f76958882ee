package claude

import (
	"fmt"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// limits is how much of the subscription is used.
type limits struct {
	// window is the usage window that the CLI singles out, and Type is its name.
	window
	Type    string            `json:"rateLimitType"`
	Overage bool              `json:"isUsingOverage"`
	Windows map[string]window `json:"unifiedWindows"`
}

type window struct {
	Utilization float64 `json:"utilization"`
	// ResetsAt is in Unix seconds.
	ResetsAt float64 `json:"resetsAt"`
}

// untilReset returns the time until the window resets, or zero if that is unknown or has passed.
func (w window) untilReset(now time.Time) time.Duration {
	return max(time.Unix(int64(w.ResetsAt), 0).Sub(now), 0)
}

// pause says whether the account should rest although the call went through: further calls would be
// billed as overage, or would eat into the owner's headroom. The window that resets last decides.
func (l limits) pause(headroom float64, now time.Time) *model.Error {
	var pause *model.Error
	if l.Overage {
		pause = usageLimit("Claude's usage limit is reached, and further calls would be billed as overage", l.untilReset(now))
	}
	consider := func(name string, w window) {
		const rounding = 1e-9
		after := w.untilReset(now)
		if w.Utilization+rounding >= 1-headroom && after > 0 && (pause == nil || after > pause.After) {
			pause = usageLimit(fmt.Sprintf("%.0f%% of Claude's %s limit is used, and REDRAFT_CLAUDE_HEADROOM leaves %.0f%% for you",
				100*w.Utilization, strings.ReplaceAll(name, "_", "-"), 100*headroom), after)
		}
	}
	consider(l.Type, l.window)
	for name, w := range l.Windows {
		consider(name, w)
	}
	return pause
}

func usageLimit(message string, after time.Duration) *model.Error {
	return &model.Error{Class: model.Wait, Code: tasks.ReasonUsageLimit, Message: message, After: after}
}
