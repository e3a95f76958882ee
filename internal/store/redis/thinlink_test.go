package redis_test

import (
	"bytes"
	"io"
	"net"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/store"
)

// thinLink returns the address of a proxy to a server, which carries at most 256 KiB a second on each connection.
func thinLink(t *testing.T, server string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	carry := func(to, from net.Conn) {
		defer to.Close()
		for {
			if _, err := io.CopyN(to, from, 16<<10); err != nil {
				return
			}
			time.Sleep(time.Second / 16)
		}
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", server); err == nil {
				go carry(near, far)
				go carry(far, near)
			}
		}
	}()
	return listener.Addr().String()
}

func TestATransferMayOutlastTheTimeout(t *testing.T) {
	s, err := open(t, "redis://"+thinLink(t, testenv.Redis(t).Address)+"?read_timeout=1s&max_retries=-1")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	key, text := store.Key{Space: "batch", Name: "text"}, make([]byte, 384<<10)
	tx := store.NewTx()
	tx.Put(key, text)
	if err := s.Commit(t.Context(), tx); err != nil {
		t.Fatal("upload:", err)
	}
	snapshot, err := s.Get(t.Context(), store.Query{Records: []store.Key{key}})
	if err != nil || !bytes.Equal(snapshot.Records[0].Value, text) {
		t.Error("download:", err)
	}
}
