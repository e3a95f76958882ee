package cli_test

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

func TestDoctorGivesAFixForEachFault(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	nobody := "127.0.0.1:" + testenv.FreePort(t)
	for setting, fix := range map[string]string{
		"REDRAFT_WORKER_RPM=fast":                             "set it to a number",
		"REDRAFT_DATA_DIR=" + r.Path(r.WriteFile("file", "")): "REDRAFT_DATA_DIR chooses another folder",
		"REDRAFT_REDIS_URL=redis://" + nobody:                 "start it or correct REDRAFT_REDIS_URL",
		"REDRAFT_BASE_URL=http://" + nobody:                   "Check that the server is up, and REDRAFT_BASE_URL",
		"REVIEWER_MODEL=gemini:large":                         "Set GEMINI_API_KEY",
		"REDRAFT_CLAUDE_BIN=" + r.Path("absent"):              "Set it to the path of claude",
		"REDRAFT_SANDBOX=" + r.Path("absent"):                 "REDRAFT_SANDBOX must be",
	} {
		r.With(setting).Run("doctor").Exits(1).Prints(fix, "1 fault to mend").Hides(rig.Key, "RPM=fast")
	}
}

func TestDoctorSaysWhereEachSettingCameFrom(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.WriteFile(".env", "WORKER_MODEL=loses\nREDRAFT_WORKER_RPM=60\n")
	r.Run("doctor").Exits(0).Prints("WORKER_MODEL="+rig.Worker+" (environment)", "REDRAFT_WORKER_RPM=60 (.env)", "ready, with 1 warning")
}

func TestDoctorWarnsWhenALoginStandsInForAnAPIKey(t *testing.T) {
	t.Parallel()
	r := rig.New(t).With("REDRAFT_CLAUDE_AUTH=api")
	r.Run("doctor").Exits(0).Prints("no API key is set")
	r.With("ANTHROPIC_API_KEY=made-up").Run("doctor").Exits(0).Hides("no API key is set", "made-up")
}

func TestDoctorCountsTheFleet(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t)
	r.Serve("worker")
	r.Run("doctor").Exits(0).Prints("workers 1, reviewers 0; jobs wait")
	r.Serve("reviewer")
	r.Run("doctor").Exits(0).Prints("workers 1, reviewers 1").Hides("jobs wait")
}
