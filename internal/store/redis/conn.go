package redis

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	// slowestUpload, in bytes a second, bounds the wait for a request whose connection alone has died.
	slowestUpload = 8 << 10
	// pingsPerTimeout is how often the server is pinged during a long upload.
	pingsPerTimeout = 5
)

// A progressConn makes a time-out mean silence. go-redis sets one deadline for a whole request and one
// for its reply, so a transfer that takes longer would be cut off and begun again for ever.
//
// A reply's deadline moves with each byte that arrives. A request's progress cannot be seen, because
// buffers on the way swallow megabytes, so its deadline moves while the server answers on another connection.
type progressConn struct {
	net.Conn
	dial func(context.Context) (net.Conn, error)

	readTimeout, writeTimeout atomic.Int64 // In nanoseconds, or zero for none.
	unanswered                atomic.Int64 // Bytes written since the last were read.
}

func (c *progressConn) SetReadDeadline(t time.Time) error {
	c.readTimeout.Store(int64(max(time.Until(t), 0)))
	return c.Conn.SetReadDeadline(t)
}

func (c *progressConn) SetWriteDeadline(t time.Time) error {
	c.writeTimeout.Store(int64(max(time.Until(t), 0)))
	return c.Conn.SetWriteDeadline(t)
}

func (c *progressConn) Write(p []byte) (int, error) {
	c.unanswered.Add(int64(len(p)))
	stop := c.extendDuringUpload(time.Duration(c.writeTimeout.Load()), c.Conn.SetWriteDeadline)
	defer stop()
	return c.Conn.Write(p)
}

func (c *progressConn) Read(p []byte) (int, error) {
	timeout := time.Duration(c.readTimeout.Load())
	stop := c.extendDuringUpload(timeout, c.Conn.SetReadDeadline)
	defer stop()
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.unanswered.Store(0)
		if timeout > 0 {
			_ = c.Conn.SetReadDeadline(time.Now().Add(timeout)) // If this fails, so does the next read.
		}
	}
	return n, err
}

// extendDuringUpload renews a deadline at each answered ping, for as long as the request may be on its way.
func (c *progressConn) extendDuringUpload(timeout time.Duration, setDeadline func(time.Time) error) (stop func()) {
	longest := time.Duration(c.unanswered.Load()) * (time.Second / slowestUpload)
	if timeout == 0 || longest < timeout {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(context.Background(), longest)
	var pinger sync.WaitGroup
	pinger.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(timeout / pingsPerTimeout):
				if c.serverAnswers(ctx) {
					_ = setDeadline(time.Now().Add(timeout)) // If this fails, so does the transfer.
				}
			}
		}
	})
	return func() {
		cancel()
		pinger.Wait()
	}
}

// serverAnswers takes any reply as a sign of life, so it needs no password.
func (c *progressConn) serverAnswers(ctx context.Context) bool {
	conn, err := c.dial(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err = io.WriteString(conn, "*1\r\n$4\r\nPING\r\n"); err == nil {
		_, err = conn.Read(make([]byte, 64))
	}
	return err == nil
}

// NetConn lets go-redis look at the socket under TLS.
func (c *progressConn) NetConn() net.Conn { return c.Conn }

// progressHook makes each of a client's connections a [progressConn].
type progressHook struct{}

func (progressHook) DialHook(dial goredis.DialHook) goredis.DialHook {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		wrapped := &progressConn{Conn: conn, dial: func(ctx context.Context) (net.Conn, error) { return dial(ctx, network, address) }}
		if socket, ok := conn.(syscall.Conn); ok { // With this, go-redis sees that an idle connection was closed.
			return struct {
				*progressConn
				syscall.Conn
			}{wrapped, socket}, nil
		}
		return wrapped, nil
	}
}

func (progressHook) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook { return next }

func (progressHook) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return next
}
