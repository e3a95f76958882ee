package main

import (
	"io"
	"net"
	"time"
)

// delayLink returns the address of a proxy on loopback, which adds to each round trip to a server.
func (r *rig) delayLink(server string, roundTrip time.Duration) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	r.atClose(func() { listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(caller, server, roundTrip)
		}
	}()
	return listener.Addr().String(), nil
}

// relay delays requests, and passes replies on at once. A Redis client waits for each reply, so no request
// queues behind another's delay.
func relay(caller net.Conn, server string, delay time.Duration) {
	defer caller.Close()
	conn, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer conn.Close()
	go func() {
		defer caller.Close()
		_, _ = io.Copy(caller, conn) // It ends when either side hangs up.
	}()
	for request := make([]byte, 1<<20); ; {
		n, err := caller.Read(request)
		if err != nil {
			return
		}
		time.Sleep(delay)
		if _, err := conn.Write(request[:n]); err != nil {
			return
		}
	}
}
