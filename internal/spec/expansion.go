package spec

import (
	"encoding/json"
	"fmt"

	"github.com/redraft/redraft/tasks"
)

// MaxTemplateBytes bounds the [Footprint] of a pipeline's steps, or of the tasks that rows repeat, and
// their [Size] once a row has filled them in. They are held in memory together.
const MaxTemplateBytes = 256 << 20

// ErrRowExpands is for a row that takes its tasks past [MaxTemplateBytes].
var ErrRowExpands = fmt.Errorf("fills its tasks in to over %d MiB, the limit for one row; use its long values in fewer of them", MaxTemplateBytes>>20)

// An entry of a list or map costs far more to hold and to check than its text does.
const (
	nameOverhead = 32
	fileOverhead = 256
)

// Footprint is what a task takes to store and to hold: its bytes as JSON, where one character can take
// six, and an allowance for each file and each name in a list.
func Footprint(s tasks.Spec) (int, error) {
	encoded, err := json.Marshal(s)
	size := len(encoded)
	for _, f := range TaskFields {
		switch value := f.Value.In(&s).(type) {
		case *[]string:
			size += nameOverhead * len(*value)
		case *map[string]string:
			size += fileOverhead * len(*value)
		}
	}
	return size, err
}
