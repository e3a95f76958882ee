package redis

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

func init() {
	// go-redis prints each failed dial to stderr. Callers get the same errors, and report them once.
	logging.Disable()
}

// poolSize is the most connections of one client, which opens them as it needs them. Each carries one request at
// a time, so far from Redis go-redis's default of 10 for each CPU would delay claims and the renewal of leases.
const poolSize = "100"

// A Server is a parsed Redis URL.
type Server struct {
	address string
	connect func() goredis.UniversalClient
}

// ParseURL reads a URL of one of these forms, where rediss in place of redis means TLS:
//
//	redis://USER:PASSWORD@HOST:PORT/DB
//	redis+sentinel://HOST:PORT/DB?master_name=NAME&addr=HOST:PORT&password=PASSWORD
//	redis+cluster://USER:PASSWORD@HOST:PORT?addr=HOST:PORT
//
// Its errors never repeat the URL, which may hold a password.
func ParseURL(raw string) (Server, error) {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Scheme == "" || parsed.Opaque != "" {
		return Server{}, errors.New("it is not a URL; write it as redis://localhost:6379, " +
			"with any special characters in a password percent-encoded")
	}
	server := Server{address: parsed.Host + parsed.Path}
	scheme, kind, _ := strings.Cut(strings.ReplaceAll(parsed.Scheme, "-", "+"), "+")
	parsed.Scheme = scheme
	if query := parsed.Query(); !query.Has("pool_size") {
		query.Set("pool_size", poolSize)
		parsed.RawQuery = query.Encode()
	}
	if kind == "" && parsed.Query().Has("master_name") {
		kind = "sentinel"
	}
	switch plain := parsed.String(); kind {
	case "":
		server.connect, err = connector(plain, goredis.ParseURL, goredis.NewClient)
	case "sentinel":
		if !parsed.Query().Has("master_name") {
			return Server{}, errors.New("a Sentinel URL needs the master's name; add ?master_name=NAME")
		}
		server.connect, err = connector(plain, goredis.ParseFailoverURL, goredis.NewFailoverClient)
	case "cluster":
		server.connect, err = connector(plain, goredis.ParseClusterURL, goredis.NewClusterClient)
	default:
		err = fmt.Errorf("unknown kind of server %q; use redis://, redis+sentinel:// or redis+cluster://", kind)
	}
	return server, err
}

// connector checks the URL now, and parses it anew for each client, as a client keeps its options.
func connector[Options any, Client goredis.UniversalClient](
	address string, parse func(string) (*Options, error), build func(*Options) Client,
) (func() goredis.UniversalClient, error) {
	_, err := parse(address)
	return func() goredis.UniversalClient {
		options, _ := parse(address)
		return build(options)
	}, err
}

// Connect returns a new client, which the caller closes.
func (s Server) Connect() goredis.UniversalClient {
	client := s.connect()
	if cluster, ok := client.(*goredis.ClusterClient); ok {
		cluster.OnNewNode(func(node *goredis.Client) { node.AddHook(progressHook{}) })
	} else {
		client.AddHook(progressHook{})
	}
	return client
}

// String gives the address without credentials.
func (s Server) String() string { return s.address }
