package main

import (
	"context"
	"net"
	"strconv"

	goredis "github.com/redis/go-redis/v9"
)

// A redisServer is a rig's own Redis, with a client for its statistics.
type redisServer struct {
	*process
	address string
	client  *goredis.Client
}

func (r *rig) startRedis(ctx context.Context) error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()

	// The slow log keeps only its newest entries, so it needs room for all that take over 1 ms.
	p, err := r.start("redis-server", "--bind", "127.0.0.1", "--port", strconv.Itoa(address.Port),
		"--dir", r.dir, "--logfile", "/dev/stderr", "--appendonly", "yes", "--save", "",
		"--slowlog-log-slower-than", "1000", "--slowlog-max-len", "1000000")
	if err != nil {
		return err
	}
	// Only its own log shows that this server, and no other program, got the port.
	if err := p.await(ctx, "Ready to accept connections"); err != nil {
		return err
	}
	r.redis = &redisServer{p, address.String(), goredis.NewClient(&goredis.Options{Addr: address.String()})}
	r.atClose(func() { r.redis.client.Close() })
	return nil
}

// url is empty for no server, which Redraft takes as local mode.
func (s *redisServer) url() string {
	if s == nil {
		return ""
	}
	return "redis://" + s.address
}
