package openai

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/model"
)

const (
	// minAffordable is the shortest reply worth asking for; with less, the account counts as empty.
	minAffordable = 256
	affordableFor = 10 * time.Minute
)

var (
	canAfford = regexp.MustCompile(`can only afford (\d{1,9})\b`)
	// unsupported and outOfRange tell a refused parameter from one task's bad value for it.
	unsupported = regexp.MustCompile(`unsupported|not support|n't support|unknown|unrecognized|unexpected|` +
		`not (allowed|permitted|enabled|available)|unavailable|deprecated|extra_forbidden`)
	outOfRange       = regexp.MustCompile(`between|range|too (large|high|low|small)|at (most|least)|(less|greater) than|(above|below) m`)
	namesEffort      = regexp.MustCompile(`reasoning[_. ]?effort|support (thinking|reasoning)`)
	namesFormat      = regexp.MustCompile(`response[_ ]?(format|schema)|json[_ ](schema|object|mode)|structured[_ ]output`)
	namesCache       = regexp.MustCompile(`prompt[_ ]?cache|cache[_ ]?breakpoint|content.{0,40}(must|should) be a (valid )?string`)
	namesStreamUsage = regexp.MustCompile(`stream_?options|include_usage`)
	namesStream      = regexp.MustCompile(`\bstream(ing)?\b`)
	noRoute          = regexp.MustCompile(`no endpoints found that (can handle|support)`)
	namesSystem      = regexp.MustCompile(`system (role|message|prompt|instruction)|developer instruction|role.{0,40}'system'`)
)

// adapt returns the change that may get a refused request through, or nil if there is none. A
// lasting change holds for the model's later calls; any other answers a value of this request only.
// Each change removes something that was sent, so a call runs out of them.
func (d dialect) adapt(request model.Request, p problem) (change func(*dialect), lasting bool) {
	if p.status == http.StatusPaymentRequired {
		return d.afford(request, p), true
	}
	if d.parameters(request).Provider.RequireParameters && noRoute.MatchString(p.text) && !namesAttachment.MatchString(p.text) {
		return func(d *dialect) { d.routesByParameters = false }, true
	}
	// The words of a refused schema may name any of its properties, such as "temperature".
	if !p.mayRefuseParameter() || request.UserSchema && strings.HasPrefix(p.param, "response_format") {
		return nil, false
	}
	lasting = unsupported.MatchString(p.text) && !outOfRange.MatchString(p.text)
	// The message may name several parameters, so the field that names one goes first.
	for _, text := range []string{p.param, p.text} {
		switch sent := d.parameters(request); {
		case sent.StreamOptions.IncludeUsage && namesStreamUsage.MatchString(text):
			return func(d *dialect) { d.noStreamUsage = true }, true
		case sent.Stream && namesStream.MatchString(text):
			return func(d *dialect) { d.noStream = true }, true
		case d.controlsCache(request) && namesCache.MatchString(text):
			return func(d *dialect) { d.explicitCache = false }, true
		case sent.Temperature != nil && strings.Contains(text, "temperature"):
			return func(d *dialect) { d.noTemperature = true }, lasting
		case d.limit(request) > 0 && strings.Contains(text, d.limitNames[0]):
			return d.replaceLimit(lasting || strings.Contains(p.text, "instead"))
		case sent.ReasoningEffort != "" && namesEffort.MatchString(text):
			return func(d *dialect) { d.noEffort = true }, lasting && !strings.Contains(p.text, "value")
		case request.WantsVerdict() && d.responseFormat(request) != nil && namesFormat.MatchString(text):
			next := d.format + 1
			return func(d *dialect) { d.format = max(d.format, next) }, true
		case !d.noSystemRole && (request.System != "" || request.WantsVerdict()) && namesSystem.MatchString(text):
			return func(d *dialect) { d.noSystemRole = true }, lasting
		}
	}
	return nil, false
}

// replaceLimit switches to the output limit's other name if the server refused this name. If it refused
// the value, the model's own limit is lower than the task's, so no limit is sent.
func (d dialect) replaceLimit(nameRefused bool) (change func(*dialect), lasting bool) {
	if !nameRefused {
		return func(d *dialect) { d.limitNames = nil }, false
	}
	refused := d.limitNames[0]
	return func(d *dialect) {
		d.limitNames = slices.DeleteFunc(slices.Clone(d.limitNames), func(name string) bool { return name == refused })
	}, true
}

// afford lowers the output limit to what the credit covers, since OpenRouter wants credit for the longest
// possible reply before it starts. It leaves a tenth spare, so that the next calls still fit as the credit
// falls.
func (d dialect) afford(request model.Request, p problem) func(*dialect) {
	match := canAfford.FindStringSubmatch(p.text)
	if match == nil || len(d.limitNames) == 0 {
		return nil
	}
	offered, _ := strconv.Atoi(match[1])
	if limit := d.limit(request); offered < minAffordable || limit > 0 && limit <= offered {
		return nil
	}
	// A tenth is left over, so that the next calls still fit as the credit falls.
	return func(d *dialect) { d.affordable, d.affordableUntil = offered-offered/10, time.Now().Add(affordableFor) }
}

// mayRefuseParameter leaves out the failures that mention a parameter only in passing. Some servers
// and gateways report a refusal as 404 or 500.
func (p problem) mayRefuseParameter() bool {
	switch p.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return !filtered.MatchString(p.text) && !badSample.MatchString(p.text)
	case http.StatusNotFound, http.StatusInternalServerError, http.StatusNotImplemented:
		return unsupported.MatchString(p.text)
	default:
		return false
	}
}
