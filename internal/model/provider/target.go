package provider

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"

	"github.com/redraft/redraft/internal/model"
)

// A Target is a model that is ready to call.
type Target struct {
	model.Model
	// Provider is empty for the custom endpoint. Name is what the provider calls the model.
	Provider, Name string
	// Address is the server's scheme and host, or empty for the provider's default. It is safe to show.
	Address string
	// Account is the same for all processes that share limits and a credential. It is safe to store
	// and show.
	Account string
	// Subscription marks calls that are not billed one by one.
	Subscription bool
	// Price is nil if it is unknown.
	Price *Price
	// ownPrice marks a Price that the user set.
	ownPrice bool
	rates    rates
}

// String returns the name that users see and that history keeps.
func (t Target) String() string {
	if t.Provider == "" {
		return t.Name
	}
	return t.Provider + ":" + t.Name
}

// Describe returns the name, and the address if that is not the provider's default.
func (t Target) Describe() string {
	if t.Address == "" {
		return t.String()
	}
	return t.String() + " at " + t.Address
}

// Cost returns what a reply cost or, on a subscription, its list price. The user's price comes
// first, then the provider's own figure, then the table.
func (t Target) Cost(reply model.Reply) (usd float64, known bool) {
	switch {
	case reply.ListUSD != nil && !t.ownPrice:
		return *reply.ListUSD, true
	case t.Price != nil:
		return min(t.rates.cost(*t.Price, reply), maxCallUSD), true
	default:
		return 0, false
	}
}

// origin returns the scheme and host of a URL. Any other part may hold a key.
func origin(address string) string {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" {
		return "an address that is no URL"
	}
	return base.Scheme + "://" + base.Host
}

func endpointAccount(base *url.URL, key string, headers map[string]string) string {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		key += "\n" + name + ": " + headers[name]
	}
	place := base.Host
	if name := base.Hostname(); name == "localhost" || net.ParseIP(name).IsLoopback() {
		host, _ := os.Hostname() // Each host has a localhost of its own.
		place += "@" + host
	}
	// The rest of the URL is only hashed, since it may hold a key.
	return account(place, base.String()+"\n"+key)
}

func account(place, credential string) string {
	sum := sha256.Sum256([]byte(credential))
	return place + "#" + hex.EncodeToString(sum[:4])
}
