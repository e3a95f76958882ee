//go:build linux

package deploy_test

import (
	"debug/buildinfo"
	"os/exec"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

func TestNoticesCoverEveryModuleInTheProgram(t *testing.T) {
	t.Parallel()
	program, err := buildinfo.ReadFile(rig.Program(t, "redraft"))
	if err != nil {
		t.Fatal(err)
	}
	notices, err := exec.Command("./notices.sh").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, notices[max(len(notices)-500, 0):])
	}
	for _, module := range program.Deps {
		if !strings.Contains(string(notices), "== "+module.Path+" "+module.Version+": ") {
			t.Errorf("the notices lack %s", module.Path)
		}
	}
}
