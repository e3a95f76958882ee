package redis

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

const (
	testTimeout = 5 * time.Second
	largeText   = 4 << 20
	thinLink    = 256 << 10 // Bytes a second, which is about 2 Mbit/s.
)

// exchange sends a request and reads its reply as go-redis does, from a server that serve plays.
// The server answers pings on other connections for as long as it lives.
func exchange(t *testing.T, request, reply int, lives time.Duration, serve func(net.Conn)) (took time.Duration, err error) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		handle := serve
		dial := progressHook{}.DialHook(func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go handle(far)
			handle = func(ping net.Conn) {
				if _, _ = ping.Read(make([]byte, 64)); time.Since(began) < lives {
					_, _ = io.WriteString(ping, "-NOAUTH\r\n")
				}
			}
			return near, nil
		})
		conn, _ := dial(t.Context(), "", "")
		_ = conn.SetWriteDeadline(time.Now().Add(testTimeout))
		if _, err = conn.Write(make([]byte, request)); err == nil {
			_ = conn.SetReadDeadline(time.Now().Add(testTimeout))
			_, err = io.ReadFull(conn, make([]byte, reply))
		}
		took = time.Since(began)
		conn.Close()
		time.Sleep(time.Hour) // The server ends.
	})
	return took, err
}

func TestATimeoutMeansSilence(t *testing.T) {
	receive := func(c net.Conn, n int) { _, _ = io.ReadFull(c, make([]byte, n)) }
	send := func(c net.Conn, n int) { _, _ = c.Write(make([]byte, n)) }
	slowly := func(move func(net.Conn, int), c net.Conn, n int) {
		for range n / thinLink {
			time.Sleep(time.Second)
			move(c, thinLink)
		}
	}
	for name, test := range map[string]struct {
		request, reply int
		lives          time.Duration
		serve          func(net.Conn)
		failsBy        time.Duration // Zero for a success.
	}{
		"slow download": {1, largeText, time.Hour, func(c net.Conn) { receive(c, 1); slowly(send, c, largeText) }, 0},
		"slow upload":   {largeText, 1, time.Hour, func(c net.Conn) { slowly(receive, c, largeText); send(c, 1) }, 0},
		"upload into a buffer": {largeText, 1, time.Hour, func(c net.Conn) {
			receive(c, largeText)
			time.Sleep(largeText / thinLink * time.Second)
			send(c, 1)
		}, 0},
		"no reply":                {1, 1, time.Hour, func(c net.Conn) { receive(c, 1) }, testTimeout},
		"death in a download":     {1, largeText, 0, func(c net.Conn) { receive(c, 1); slowly(send, c, thinLink) }, time.Second + testTimeout},
		"death before an upload":  {largeText, 1, 0, func(net.Conn) {}, testTimeout},
		"death after an upload":   {largeText, 1, 8 * time.Second, func(c net.Conn) { receive(c, largeText) }, 8*time.Second + testTimeout},
		"death of one connection": {largeText, 1, time.Hour, func(net.Conn) {}, largeText/slowestUpload*time.Second + testTimeout},
	} {
		took, err := exchange(t, test.request, test.reply, test.lives, test.serve)
		if test.failsBy == 0 && err != nil || test.failsBy > 0 && (!errors.Is(err, os.ErrDeadlineExceeded) || took > test.failsBy) {
			t.Errorf("%s: got %v after %v", name, err, took)
		}
	}
}
