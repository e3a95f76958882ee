// Package webhook sends the events in the ledger's outbox to the operator's receiver, signed as Standard Webhooks.
//
// An event is sent at least once. It leaves the outbox only when the receiver has taken it, or after about a day of tries.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	minKeyBytes     = 16
	maxReplyHeaders = 64 << 10
)

// The address and the secret may both hold credentials, so no error quotes either.
var (
	errBadURL = errors.New("REDRAFT_WEBHOOK_URL is no http or https URL; set it to one such as https://example.com/hooks/redraft, " +
		"with any special characters of a password escaped")
	errBadSecret = fmt.Errorf("REDRAFT_WEBHOOK_SECRET must be whsec_ and the base64 of at least %d random bytes; "+
		`make one with: echo "whsec_$(openssl rand -base64 32)"`, minKeyBytes)
)

// A Receiver is the address that takes the events, and the key that signs them.
type Receiver struct {
	address   *url.URL
	signer    *standardwebhooks.Webhook
	transport *http.Transport
}

// NewReceiver checks the two settings. It returns nil if there is no address.
func NewReceiver(address, secret string) (*Receiver, error) {
	if address == "" && secret == "" {
		return nil, nil
	}
	var errs []error
	parsed, err := url.Parse(address)
	if address != "" && (err != nil || !isWebAddress(parsed)) {
		errs = append(errs, errBadURL)
	}
	signer, err := newSigner(secret)
	if err = errors.Join(append(errs, err)...); err != nil || address == "" {
		return nil, err
	}
	return &Receiver{address: parsed, signer: signer, transport: newTransport()}, nil
}

// isWebAddress also refuses an empty port and a fragment. A password that is not escaped leaves those, and
// the user's name would then pass for the host.
func isWebAddress(address *url.URL) bool {
	port, err := strconv.ParseUint(address.Port(), 10, 16)
	if address.Port() != "" && (err != nil || port == 0) || strings.HasSuffix(address.Host, ":") {
		return false
	}
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != "" && address.Fragment == ""
}

// newTransport speaks only HTTP/1, where a try that gets no answer closes its connection. HTTP/2 would send
// the next tries down the same dead one.
func newTransport() *http.Transport {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Transport{
		Protocols: &protocols, Proxy: http.ProxyFromEnvironment,
		MaxResponseHeaderBytes: maxReplyHeaders, MaxIdleConnsPerHost: slots, IdleConnTimeout: time.Minute,
	}
}

func newSigner(secret string) (*standardwebhooks.Webhook, error) {
	encoded, prefixed := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !prefixed || err != nil || len(key) < minKeyBytes {
		return nil, errBadSecret
	}
	return standardwebhooks.NewWebhookRaw(key)
}

// String leaves out the user, the path and the query, since each may be a credential.
func (r *Receiver) String() string { return r.address.Scheme + "://" + r.address.Host }

// post makes one try. Only the reply's status counts, so its body is never read.
func (r *Receiver) post(ctx context.Context, id string, body []byte) error {
	now := time.Now()
	signature, err := r.signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.address.String(), bytes.NewReader(body))
	if err != nil {
		return errBadURL
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "redraft")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	if user := r.address.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	// Unlike a client, a transport follows no redirect and does not put the address in its errors.
	reply, err := r.transport.RoundTrip(request)
	if err != nil {
		r.transport.CloseIdleConnections() // A handshake that hangs would otherwise outlive its try for ever.
		return r.unanswered(ctx, err)
	}
	reply.Body.Close()
	switch reply.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("%s answered %d, and redirects are not followed; set REDRAFT_WEBHOOK_URL to the final address", r, reply.StatusCode)
	}
	return fmt.Errorf("%s answered %d", r, reply.StatusCode)
}

// unanswered passes on only the errors of the connection. Any other may quote the reply, which may repeat the request.
func (r *Receiver) unanswered(ctx context.Context, err error) error {
	_, network := errors.AsType[*net.OpError](err)
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%s did not answer in time", r)
	case network || certificate:
		return fmt.Errorf("cannot reach %s: %w", r, err)
	}
	return fmt.Errorf("%s gave no valid %s reply", r, strings.ToUpper(r.address.Scheme))
}
