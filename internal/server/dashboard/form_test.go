package dashboard

import (
	"net/url"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/spec"
)

func TestEveryInputOfTheFormReachesTheTaskFile(t *testing.T) {
	t.Parallel()
	for _, section := range []spec.Section{spec.MainSection, spec.ShortOptions, spec.LongOptions} {
		for _, in := range formSection(section, nil, true) {
			file, err := taskFile(url.Values{in.Name: {"1"}})
			key := `"` + strings.TrimPrefix(in.Name, "no_") + `":`
			if in.Control == "" || err != nil || !strings.Contains(string(file), key) {
				t.Errorf("%s has the control %q and gives %s, %v", in.Name, in.Control, file, err)
			}
		}
	}
}
