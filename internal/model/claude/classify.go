package claude

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/echo"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

// classifyResult classifies a run whose result event reports a failure.
func (m *Model) classifyResult(request model.Request, t transcript) *model.Error {
	r, status := t.result, t.result.APIErrorStatus
	if !r.IsError {
		return &model.Error{Class: model.Retry, Message: "claude was cut off before it could exit"}
	}
	said := "claude: " + m.quote(r.errorText())
	failure := m.classifyFields(request, t, said)
	switch failure.Class {
	case model.Stop:
		// Neither status proves that the account is at fault: a firewall may refuse one prompt with a 403, and the
		// CLI guesses the cause of a 400 from its text.
		if status == http.StatusForbidden || status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
			failure.Message = strings.TrimPrefix(failure.Message, said+". ")
			failure.MarkUnconfirmed(fmt.Sprintf("%s (status %d)", said, status))
		}
	case model.Retry:
		uncounted := t.usage().Tokens == tasks.Tokens{}
		failure.BrokeOff = uncounted && !failure.Answered && (t.began || model.IsGatewayTimeout(status))
	default:
	}
	return failure
}

// classifyFields matches fields and not text: the wording changes often, and a review may quote it.
func (m *Model) classifyFields(request model.Request, t transcript, said string) *model.Error {
	r, status := t.result, t.result.APIErrorStatus
	switch {
	case r.APIError == "usage_limit_reached":
		return usageLimit(said, t.limits.untilReset(time.Now()))
	case t.cause == "authentication_failed", r.APIError == "invalid_credential_header",
		status == http.StatusUnauthorized, status == http.StatusForbidden:
		return m.notLoggedIn(said)
	case t.cause == "billing_error", status == http.StatusPaymentRequired:
		return model.Stopf(tasks.ReasonCredit, "%s. Add credit to the Anthropic account, or check its plan", said)
	case t.cause == "model_not_found", status == http.StatusNotFound:
		problem := unknownModel(fmt.Sprintf("Claude has no model %q for this login", m.name))
		if lookup(m.env, "ANTHROPIC_BASE_URL") != "" { // A wrong path looks the same.
			problem.Message += ", or check ANTHROPIC_BASE_URL, to which claude adds /v1/messages"
		}
		return problem
	case t.cause == "rate_limit", status == http.StatusTooManyRequests:
		return &model.Error{Class: model.Wait, Code: tasks.ReasonRateLimit, Message: said, ModelOnly: true}
	case r.StopReason == "refusal", r.TerminalReason == "prompt_too_long", status == http.StatusRequestEntityTooLarge:
		return &model.Error{Class: model.Fail, Message: said}
	case status == http.StatusBadRequest:
		return badRequest(said, echo.NewFilter(request.System, request.Prompt, string(request.Schema)).Mask(r.errorText()))
	case t.cause == "max_output_tokens", strings.HasPrefix(r.Subtype, "error_max_"):
		return noVerdict(said)
	default:
		return &model.Error{Class: model.Retry, Message: said}
	}
}

// badRequest classifies a 400 by the API's message, without the parts that quote the request. No field
// tells a problem of the account, which would fail every job in turn, from a problem of one request.
func badRequest(said, words string) *model.Error {
	switch {
	case strings.Contains(words, "api usage limit"):
		return model.Stopf(tasks.ReasonCredit, "%s. Raise the spending limit of the Anthropic account, or wait until then", said)
	case strings.Contains(words, "consumer terms"), strings.Contains(words, "organization has been disabled"):
		return model.Stopf(tasks.ReasonAuth, "%s. Sign in to the Anthropic account in a browser to see what it needs", said)
	default:
		return &model.Error{Class: model.Fail, Message: said}
	}
}

// classifyNoResult classifies a run that ended without a result event. If the model had begun to answer,
// the set-up works, whatever the CLI printed as it died.
func (m *Model) classifyNoResult(run *outcome, t transcript) *model.Error {
	failure := m.classifyExit(run)
	if t.began && failure.Class == model.Stop {
		failure = &model.Error{Class: model.Retry, Message: "claude failed in the middle of its answer: " + m.quote(string(run.stderr.kept))}
	}
	failure.BrokeOff = t.began
	return failure
}

// classifyExit classifies a failure by how the process ended.
func (m *Model) classifyExit(run *outcome) *model.Error {
	exit, exited := errors.AsType[*exec.ExitError](run.err)
	stderr := m.quote(string(run.stderr.kept))
	switch {
	case errors.Is(run.err, fs.ErrNotExist), errors.Is(run.err, fs.ErrPermission), errors.Is(run.err, syscall.ENOEXEC):
		return model.Stopf(tasks.ReasonSetup, "cannot start claude: %v. Check REDRAFT_CLAUDE_BIN and the temporary folder, or install Claude Code again", run.err)
	case run.err != nil && !exited:
		return &model.Error{Class: model.Retry, Message: "cannot run claude: " + run.err.Error()}
	case exited && cutOff(exit.ExitCode()):
		return &model.Error{Class: model.Retry, Message: "claude was cut off: " + exit.Error()}
	case run.lacksFlag():
		// Do not retry without the flag: it may be one that keeps the CLI from the user's files.
		return tooOld("claude: " + stderr)
	case stderr != "":
		return model.Stopf(tasks.ReasonSetup, "claude failed: %s. Run `claude` by hand to see what it needs; Redraft needs version %s or later", stderr, minVersion)
	default:
		return &model.Error{Class: model.Retry, Message: "claude ended without a result"}
	}
}

// cutOff recognises death by a signal: -1 from Go, 128 plus the signal from the CLI or a wrapper,
// and an NTSTATUS from Windows. The codes between are a wrapper's own, such as the 9009 of a batch
// file that cannot find node.
func cutOff(exitCode int) bool {
	const lastSignal, firstStatus = 64, 1 << 30
	return exitCode < 0 || exitCode > 128 && exitCode <= 128+lastSignal || exitCode >= firstStatus
}

func (m *Model) notLoggedIn(said string) *model.Error {
	switch cloud, used := cloudOf(m.env); {
	case used:
		return model.Stopf(tasks.ReasonAuth, "%s. Check the credentials for %s, which must be set in the environment, or unset %s", said, cloud.Name, cloud.Switch)
	case m.config.UseAPI:
		return model.Stopf(tasks.ReasonAuth, "%s. Check ANTHROPIC_API_KEY, or unset REDRAFT_CLAUDE_AUTH and log in with `claude auth login`", said)
	case lookup(m.env, oauthToken) != "":
		return model.Stopf(tasks.ReasonAuth, "%s. Log in with `claude setup-token` and renew %s", said, oauthToken)
	default:
		return model.Stopf(tasks.ReasonAuth, "%s. Log in with `claude auth login`, or set REDRAFT_CLAUDE_AUTH=api and ANTHROPIC_API_KEY", said)
	}
}

func unknownModel(said string) *model.Error {
	problem := model.Stopf(tasks.ReasonModel, "%s. Use claude:haiku, claude:sonnet or claude:opus in REVIEWER_MODEL, WORKER_MODEL or the task", said)
	problem.ModelOnly = true
	return problem
}

func tooOld(said string) *model.Error {
	return model.Stopf(tasks.ReasonSetup, "%s. Redraft needs Claude Code %s or later; run `claude update`", said, minVersion)
}

func noVerdict(message string) *model.Error {
	return &model.Error{Class: model.Retry, Message: message, Answered: true}
}

// quote makes the CLI's output safe to put in a message.
func (m *Model) quote(text string) string {
	return strings.TrimRight(textutil.Excerpt(text, m.secrets...), ".")
}
