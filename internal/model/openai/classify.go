package openai

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

const retirement = "GitHub Models was retired on 2026-07-30. Set OPENAI_API_KEY, OPENROUTER_API_KEY or " +
	"REDRAFT_BASE_URL with a current WORKER_MODEL, or set WORKER_MODEL=claude:haiku to use Claude Code"

// These match a problem's text. The status alone does not give the class: a 429 can be an empty
// account or a request that will never fit, and a 400 can be a bad key.
var (
	// "Exceeded your current quota" is left out, because Gemini says that of a rate limit.
	noCredit = regexp.MustCompile(`insufficient[_ ](quota|credit|balance|funds)|credit[_ ]balance|` +
		`billing_(hard_limit|not_active)|key limit exceeded|budget[_ ](has been )?exceeded|spend(ing)?[_ ](limit|cap)|` +
		`specified.{0,20} api usage limit|prepa(id|yment).{0,40}(depleted|exhausted|used up)`)
	// noQuota is Gemini's answer for a model that the account's plan does not include.
	noQuota = regexp.MustCompile(`\blimit: 0\.?[,;\s]`)
	// noRoom is a server whose memory or queue is full, perhaps of other requests.
	noRoom = regexp.MustCompile(`context size has been exceeded|kv cache is full|no slot available|maximum pending requests`)
	// badSample is a server that could not parse what its model wrote this time.
	badSample = regexp.MustCompile(`json_validate_failed|output_parse_failed|tool_use_failed|failed to (generate|validate) json|` +
		`(generated json|output that) does not match|json mode couldn't be met`)
	badKey = regexp.MustCompile(`invalid[_ ]api[_ ]key|api[_ ]key[_ ](is )?(not valid|invalid|expired)|` +
		`incorrect api key|pass a valid api key|authentication_error|organization has been disabled`)
	tooLong = regexp.MustCompile(`context[_ ](length|size|window)|request[_ ](body )?too[_ ]large|` +
		`(prompt|input) is too long|string_above_max_length|tokens_limit_reached|input token count.*exceeds`)
	filtered = regexp.MustCompile(`content[_ ](filter|policy|management policy)|moderation|flagged|invalid_prompt`)
	noModel  = regexp.MustCompile(`model_not_found|deploymentnotfound|(unknown|invalid|unavailable|no such)[_ ]model|` +
		`not a valid model|not a chat model|no endpoints found|access to (the )?model|` +
		`model.{0,120}(not found|not exist|deprecated|decommissioned|retired)`)
	limited = regexp.MustCompile(`rate[_ -]?limit|too many requests|resource_exhausted|in_flight`)
)

// classifyCall is classify for a request that held a prompt. A Stop is unconfirmed if it rests on
// the reply's words alone, or on a 403, which is also how a firewall refuses one prompt.
func (m *Model) classifyCall(p problem) *model.Error {
	failure := m.classify(p)
	wordless := p
	wordless.text = p.codes
	if failure.Class == model.Stop && (p.status == http.StatusForbidden || m.classify(wordless).Class != model.Stop) {
		failure.MarkUnconfirmed(m.said(p))
	}
	return failure
}

// classify turns a reply that holds no completion into a class and a message.
func (m *Model) classify(p problem) *model.Error {
	said := m.said(p)
	switch {
	case m.retired(p):
		return model.Stopf(tasks.ReasonSetup, "%s. %s", said, retirement)
	case p.status/100 == 3:
		return model.Stopf(tasks.ReasonSetup, "%s redirects to %s, where Redraft will not send a key or a prompt. Check %s",
			m.host(), m.quote(withoutQuery(p.header.Get("Location"))), m.config.URLSetting)
	case p.status == http.StatusPaymentRequired && (statedWait(p) > 0 || limited.MatchString(p.text)):
		return wait(said, p)
	case p.status == http.StatusPaymentRequired, noCredit.MatchString(p.text):
		return model.Stopf(tasks.ReasonCredit, "%s. Add credit to the account, or raise its limit", said)
	case p.status == http.StatusTooManyRequests && noQuota.MatchString(p.text):
		problem := model.Stopf(tasks.ReasonCredit, "%s. The account has no quota for this model: turn on billing, or name another model", said)
		problem.ModelOnly = true
		return problem
	case badSample.MatchString(p.text):
		return &model.Error{Class: model.Retry, Message: said, Answered: true}
	case p.status == http.StatusUnauthorized, badKey.MatchString(p.text):
		return model.Stopf(tasks.ReasonAuth, "%s. Check %s", said, m.config.KeySetting)
	case p.status == http.StatusRequestEntityTooLarge, tooLong.MatchString(p.text):
		return &model.Error{Class: model.Fail, Message: said + ". Shorten the task or use a larger model"}
	case p.status == http.StatusTooManyRequests, p.status != http.StatusBadRequest && limited.MatchString(p.text):
		return wait(said, p)
	case p.status >= 500 && p.status != http.StatusNotImplemented && !strings.Contains(p.text, "model_not_found"):
		return retry(said, p)
	case filtered.MatchString(p.text):
		return &model.Error{Class: model.Fail, Message: said}
	case noModel.MatchString(p.text):
		return m.unknownModel(said)
	default:
		return m.classifyStatus(said, p)
	}
}

// classifyStatus classifies by HTTP status a reply whose message gave no cause.
func (m *Model) classifyStatus(said string, p problem) *model.Error {
	switch p.status {
	case http.StatusForbidden:
		return model.Stopf(tasks.ReasonAuth, "%s. Check %s and what it may use", said, m.config.KeySetting)
	case http.StatusNotFound, http.StatusGone, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		problem := model.Stopf(tasks.ReasonSetup, "%s. Check the model's name and %s, which often ends in /v1", said, m.config.URLSetting)
		problem.ModelOnly = true
		return problem
	case http.StatusProxyAuthRequired:
		return model.Stopf(tasks.ReasonSetup, "%s. Check HTTPS_PROXY and HTTP_PROXY", said)
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		if strings.Contains(p.text, "failed_precondition") { // Gemini, in a region or on a plan that it does not serve.
			return model.Stopf(tasks.ReasonSetup, "%s. Check the account's region and billing", said)
		}
		return &model.Error{Class: model.Fail, Message: said}
	default:
		return retry(said, p)
	}
}

// retired recognises both of GitHub Models' last replies: a 410, and a 200 that says only "OK".
func (m *Model) retired(p problem) bool {
	return strings.Contains(p.text, "github_models_retirement") ||
		m.config.GitHub && p.status == http.StatusGone ||
		p.status == http.StatusOK && string(bytes.TrimSpace(p.body)) == "OK"
}

func (m *Model) said(p problem) string {
	status := fmt.Sprint(p.status)
	if p.status/100 == 2 {
		status += " with no completion"
	}
	words := strings.TrimRight(m.quote(p.message), ".")
	if words == "" {
		return m.host() + " answered " + status
	}
	return m.host() + " answered " + status + ": " + words
}

// classifyTransport classifies a request that failed in the network or in the library.
func (m *Model) classifyTransport(err error) *model.Error {
	if errors.Is(err, goopenai.ErrChatCompletionInvalidModel) {
		return m.unknownModel(m.config.Model + " is not a chat model")
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // The wrapper quotes the URL, whose query may hold a key.
	}
	said := "no reply from " + m.host() + ": " + m.quote(err.Error())
	dns, _ := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case m.config.GitHub && dns != nil && dns.IsNotFound:
		return model.Stopf(tasks.ReasonSetup, "%s. %s", said, retirement)
	case errors.Is(err, errStreamBroke), errors.Is(err, errNoFinishReason), errors.Is(err, errStreamGarbled):
		return &model.Error{Class: model.Retry, Message: said}
	case untrusted:
		return model.Stopf(tasks.ReasonSetup, "%s. Check %s, or trust the server's authority with SSL_CERT_FILE", said, m.config.URLSetting)
	case errors.Is(err, http.ErrSchemeMismatch):
		return model.Stopf(tasks.ReasonSetup, "%s. Use http:// in %s", said, m.config.URLSetting)
	default:
		return &model.Error{Class: model.Retry, Message: said + ". " + m.checkServer()}
	}
}

func (m *Model) checkServer() string {
	return "Check that the server is up, and " + m.config.URLSetting
}

func (m *Model) unknownModel(said string) *model.Error {
	problem := model.Stopf(tasks.ReasonModel, "%s. Name another model than %q in WORKER_MODEL, REVIEWER_MODEL or the task", said, m.config.Model)
	problem.ModelOnly = true
	return problem
}

// wait pauses only this model, since providers count their limits by model. A 402 is about credit, and
// pauses the whole account.
func wait(said string, p problem) *model.Error {
	return &model.Error{
		Class: model.Wait, Code: tasks.ReasonRateLimit, Message: said, After: statedWait(p),
		ModelOnly: p.status != http.StatusPaymentRequired,
	}
}

func retry(said string, p problem) *model.Error {
	return &model.Error{Class: model.Retry, Message: said, After: statedWait(p)}
}

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address
}
