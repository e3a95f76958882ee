package server

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/redraft/redraft/internal/server/remote"
)

type timedListener struct{ net.Listener }

func (l timedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &timedConn{Conn: conn}, nil
}

// A timedConn adds two things that net/http lacks for slow clients: a time limit for each write, since one on the whole
// answer would cut off streams, and an error answer when the headers come too slowly.
type timedConn struct {
	net.Conn
	timedOut atomic.Bool // Of the latest read.
}

func (c *timedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.timedOut.Store(errors.Is(err, os.ErrDeadlineExceeded))
	return n, err
}

func (c *timedConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(writeLimit)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *timedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// onState answers 408 to a client whose headers came too slowly. A connection turns active when net/http has stopped
// reading its headers, so a read that timed out by then means that they never ended.
func (c *timedConn) onState(state http.ConnState) {
	if !c.timedOut.Swap(false) || state != http.StateActive {
		return
	}
	body, _ := jsonLine(newFailure(http.StatusRequestTimeout, remote.ErrTooSlow.Error()))
	answer := http.Response{
		StatusCode: http.StatusRequestTimeout, ProtoMajor: 1, ProtoMinor: 1, Close: true,
		Header: http.Header{"Content-Type": {"application/json"}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
	setSafeHeaders(answer.Header)
	_ = answer.Write(c)
	_ = c.Close()
}
