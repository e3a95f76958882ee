//go:build linux

// Package deploy_test checks the deployment files without a Docker engine or a running systemd.
package deploy_test

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/model/claude"
	"github.com/redraft/redraft/internal/settings"
)

func TestMain(m *testing.M) { rig.Main(m) }

// timeToStop is Redraft's grace for calls in flight, and for their last commits.
const timeToStop = 33 * time.Second

// A service is the part of Compose's resolved configuration that the tests read.
type service struct {
	Command []string
	// Environment has nil for a variable that stays unset.
	Environment map[string]*string
	Build       struct{ Target string }
	Healthcheck struct{ Test []string }
	Volumes     []struct{ Type, Target string }
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
	ContainerName string   `json:"container_name"`
	StopGrace     string   `json:"stop_grace_period"`
	SecurityOpt   []string `json:"security_opt"`
}

// settings returns the service's environment as NAME=VALUE.
func (s service) settings() []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(s.Environment)) {
		if value := s.Environment[name]; value != nil {
			entries = append(entries, name+"="+*value)
		}
	}
	return entries
}

// compose resolves docker-compose.yml, and any overrides, with these lines as the .env file.
func compose(t *testing.T, dotenv []string, overrides ...string) map[string]service {
	t.Helper()
	program, home := testenv.Need(t, "docker-compose"), t.TempDir()
	args := []string{"--env-file", write(t, filepath.Join(home, ".env"), strings.Join(dotenv, "\n")), "-f", "../docker-compose.yml"}
	for _, file := range overrides {
		args = append(args, "-f", file)
	}
	cmd := exec.Command(program, append(args, "config", "--format", "json")...)
	// The command needs no engine, and this address makes sure that it finds none.
	cmd.Env = []string{"HOME=" + home, "DOCKER_HOST=unix://" + filepath.Join(home, "none")}
	var warnings strings.Builder
	cmd.Stderr = &warnings
	output, err := cmd.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("docker-compose config: %v\n%s", err, &warnings)
	}
	var project struct{ Services map[string]service }
	if err := json.Unmarshal(output, &project); err != nil {
		t.Fatal(err)
	}
	return project.Services
}

func TestComposeKeepsDataAndStaysOnLoopback(t *testing.T) {
	t.Parallel()
	services := compose(t, nil)
	for name, s := range services {
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s is published on %q", name, port.HostIP)
			}
		}
		if grace, _ := time.ParseDuration(s.StopGrace); name != "redis" && grace <= timeToStop {
			t.Errorf("%s is killed after %s, before its calls are stored", name, grace)
		}
	}
	if volumes := services["redis"].Volumes; len(volumes) != 1 || volumes[0].Type != "volume" || volumes[0].Target != "/data" {
		t.Errorf("Redis has the volumes %v, want one at /data", volumes)
	}
	if command := strings.Join(services["redis"].Command, " "); !strings.Contains(command, "--appendonly yes --maxmemory-policy noeviction") {
		t.Errorf("Redis may lose jobs: %s", command)
	}
	if worker := services["worker"]; worker.ContainerName != "" || len(worker.Ports) > 0 {
		t.Error("a fixed name or port keeps the worker from being scaled")
	}
}

func TestComposeGivesEachServiceOnlyItsKeys(t *testing.T) {
	t.Parallel()
	const (
		providers = "AZURE_OPENAI_API_KEY GEMINI_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY REDRAFT_API_KEY REDRAFT_HEADERS "
		login     = "CLAUDE_CODE_OAUTH_TOKEN "
		webhook   = "REDRAFT_WEBHOOK_URL REDRAFT_WEBHOOK_SECRET "
		api       = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN "
		bedrock   = "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK "
		foundry   = "ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN AZURE_CLIENT_SECRET "
	)
	var keys []string
	for _, name := range append(secretNames(), "DATABASE_PASSWORD") {
		keys = append(keys, name+"=secret")
	}
	for _, c := range []struct{ setting, worker, reviewer string }{
		{"", providers + login, login},
		{"REDRAFT_CLAUDE_AUTH=api", providers + login + api, login + api},
		{"REVIEWER_MODEL=openai:large", providers + login, providers + login},
		{"CLAUDE_CODE_USE_BEDROCK=1", providers + login + bedrock, login + bedrock},
		{"CLAUDE_CODE_USE_FOUNDRY=1", providers + login + foundry, login + foundry},
	} {
		services := compose(t, append(keys, c.setting))
		for name, want := range map[string]string{"worker": c.worker + webhook, "reviewer": c.reviewer + webhook, "dashboard": "REDRAFT_HTTP_TOKEN", "redis": ""} {
			var got []string
			for _, entry := range services[name].settings() {
				if key, found := strings.CutSuffix(entry, "=secret"); found {
					got = append(got, key)
				}
			}
			if diff := cmp.Diff(slices.Sorted(strings.FieldsSeq(want)), got); diff != "" {
				t.Errorf("the keys of %s with %q (-want +got):\n%s", name, c.setting, diff)
			}
		}
	}
}

func TestComposeSetsNothingThatTheUserDidNot(t *testing.T) {
	t.Parallel()
	services := compose(t, []string{"REDRAFT_REDIS_URL=redis://localhost:6379"})
	want := []settings.Source{{Name: "REDRAFT_REDIS_URL", Value: "redis://redis:6379", From: "environment"}}
	for _, name := range []string{"worker", "reviewer", "dashboard"} {
		got, err := settings.Load(services[name].settings(), t.TempDir())
		if diff := cmp.Diff(want, got.Sources); err != nil || diff != "" {
			t.Errorf("the settings of %s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

// Without the models, a batch that is submitted over HTTP would reuse the verdicts of a reviewer that has been replaced.
func TestComposeTellsTheDashboardOfModelsAndPrices(t *testing.T) {
	t.Parallel()
	given := []string{"WORKER_MODEL=small", "REVIEWER_MODEL=large", "REDRAFT_PRICES=small=1/2"}
	dashboard := compose(t, given)["dashboard"]
	for _, setting := range given {
		name, want, _ := strings.Cut(setting, "=")
		if got := dashboard.Environment[name]; got == nil || *got != want {
			t.Errorf("the dashboard does not get %s", name)
		}
	}
}

func TestComposePassesOnEverySetting(t *testing.T) {
	t.Parallel()
	// These name the host's files, or a retired service whose token often opens much else.
	known := strings.Fields("REDRAFT_DATA_DIR REDRAFT_CLAUDE_BIN REDRAFT_SANDBOX_READ CLAUDE_CONFIG_DIR GITHUB_TOKEN GITHUB_MODELS_URL")
	for _, s := range compose(t, nil) {
		known = slices.AppendSeq(known, maps.Keys(s.Environment))
	}
	for _, cloud := range claude.Clouds {
		if !slices.Contains(known, cloud.Switch) {
			t.Errorf("%s cannot be switched on", cloud.Name)
		}
		known = slices.DeleteFunc(known, cloud.Needs)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(settings.Names())), slices.Compact(slices.Sorted(slices.Values(known)))); diff != "" {
		t.Errorf("(-Redraft's settings +those in docker-compose.yml):\n%s", diff)
	}
}

func TestComposeLoosensOnlyTheWorkerForChecks(t *testing.T) {
	t.Parallel()
	for name, s := range compose(t, nil, "compose.checks.yml") {
		if slices.Contains(s.SecurityOpt, "seccomp=unconfined") != (name == "worker") || !slices.Contains(s.SecurityOpt, "no-new-privileges:true") {
			t.Errorf("%s has the security options %q", name, s.SecurityOpt)
		}
	}
}

func TestImagesHaveAnInitAndAreNotRoot(t *testing.T) {
	t.Parallel()
	dockerfile := read(t, "../Dockerfile")
	if !strings.Contains(dockerfile, `ENTRYPOINT ["tini", "--", "redraft"]`) {
		t.Error("the entry point is not redraft under tini")
	}
	for name, s := range compose(t, nil) {
		if name == "redis" {
			continue
		}
		_, stage, _ := strings.Cut(dockerfile, " AS "+s.Build.Target+"\n")
		stage, _, _ = strings.Cut(stage, "\nFROM ")
		if users := strings.Split(stage, "\nUSER "); !strings.HasPrefix(users[len(users)-1], "10001:") {
			t.Errorf("the stage %q of %s does not end as the user 10001", s.Build.Target, name)
		}
		if strings.Contains(stage, "--from=claude") != (name != "dashboard") {
			t.Errorf("%s: want Claude Code in the worker and the reviewer alone", name)
		}
	}
}

// secretNames lists the settings and the clouds' variables that hold a key.
func secretNames() []string {
	names := slices.DeleteFunc(settings.Names(), func(name string) bool {
		return !strings.HasSuffix(name, "_KEY") && !strings.HasSuffix(name, "_TOKEN") && name != "REDRAFT_HEADERS" &&
			!strings.HasPrefix(name, "REDRAFT_WEBHOOK_")
	})
	for _, cloud := range claude.Clouds {
		names = append(names, cloud.Secrets...)
	}
	return names
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
