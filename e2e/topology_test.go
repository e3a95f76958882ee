package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

const loopback = "127.0.0.1"

func portOf(server *testenv.RedisServer) string {
	return strings.TrimPrefix(server.Address, loopback+":")
}

func TestTLSWithAUserAndPassword(t *testing.T) {
	r := parallel(t)
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		t.Skip("this system does not take its roots from SSL_CERT_FILE")
	}
	certificate, key := selfSigned(t, r)
	port := testenv.FreePort(t)
	server := testenv.Redis(t, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no", "--tls-port", port)
	testenv.Must(t, connect(t, server).Do(t.Context(), "ACL", "SETUSER", "fleet", "on", ">p@ss/word", "~*", "&*", "+@all", "-config").Err())

	r = r.With("REDRAFT_REDIS_URL=rediss://fleet:p%40ss%2Fword@" + loopback + ":" + port + "/2")
	r.Run("list").Exits(cannotWork).Says("certificate").Hides("p%40ss", "p@ss")
	r = r.With("SSL_CERT_FILE=" + certificate)
	id, hold, _ := inFlight(r)
	hold.Release()
	paidOnce(t, r, id)
	holds(t, "the databases in use", connect(t, server).Info(t.Context(), "keyspace").Val(), "db2")
}

func selfSigned(t *testing.T, r *rig.Rig) (certificate, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	testenv.Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(loopback)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	testenv.Must(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	testenv.Must(t, err)
	write := func(name, kind string, content []byte) string {
		return r.Path(r.WriteFile(name, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}))))
	}
	return write("redis.crt", "CERTIFICATE", signed), write("redis.key", "PRIVATE KEY", encoded)
}

// replicate waits until a replica holds all that its primary does.
func replicate(t *testing.T, primary *redis.Client, key string) {
	testenv.Eventually(t, "the replica has caught up", func() bool {
		var acknowledged *redis.Cmd
		_, _ = primary.Pipelined(t.Context(), func(p redis.Pipeliner) error {
			p.Set(t.Context(), key, "1", 0) // WAIT covers the log up to this connection's last write.
			acknowledged = p.Do(t.Context(), "WAIT", 1, 500)
			return nil
		})
		return acknowledged.Val() == int64(1)
	})
}

func TestSentinelFailsOverWithRepliesInHand(t *testing.T) {
	r := parallel(t)
	primary := testenv.Redis(t, "--repl-diskless-sync-delay", "0")
	replica := testenv.Redis(t, "--replicaof", loopback, portOf(primary))
	replicate(t, connect(t, primary), "mark")
	sentinel := testenv.Redis(t, r.Path(r.WriteFile("sentinel.conf", fmt.Sprintf(
		"sentinel monitor main %s %s 1\nsentinel down-after-milliseconds main 3000\n", loopback, portOf(primary)))), "--sentinel")
	watcher := redis.NewSentinelClient(&redis.Options{Addr: sentinel.Address})
	defer watcher.Close()
	testenv.Eventually(t, "Sentinel knows the replica", func() bool {
		replicas := watcher.Replicas(t.Context(), "main").Val()
		return len(replicas) == 1 && replicas[0]["master-link-status"] == "ok"
	})

	r = r.With("REDRAFT_REDIS_URL=redis+sentinel://" + sentinel.Address + "?master_name=main")
	id, hold, _ := inFlight(r)
	replicate(t, connect(t, primary), "mark")
	primary.Kill()
	hold.Release()
	testenv.Eventually(t, "the replica is the primary", func() bool {
		return strings.Join(watcher.GetMasterAddrByName(t.Context(), "main").Val(), ":") == replica.Address
	})
	paidOnce(t, r, id)
}

func TestACluster(t *testing.T) {
	r := parallel(t)
	nodes := startCluster(t)
	r = r.With("REDRAFT_REDIS_URL=redis+cluster://" + nodes[0].Options().Addr + "?addr=" + nodes[1].Options().Addr)
	id, hold, _ := inFlight(r)
	hold.Release()
	paidOnce(t, r, id)

	used := 0
	for _, node := range nodes {
		used += min(int(node.DBSize(t.Context()).Val()), 1)
	}
	if used < 2 {
		t.Error("every key is on one node, so nothing crossed the cluster")
	}
	r.Run("doctor").Exits(ok)
	r.Run("delete", id).Exits(ok)
	same(t, "batches", len(r.Batches()), 0)
}

// startCluster shares the slots among three primaries.
func startCluster(t *testing.T) []*redis.Client {
	var nodes []*redis.Client
	for _, slots := range [][2]int{{0, 5460}, {5461, 10922}, {10923, 16383}} {
		// The default port of the cluster's bus is 10,000 higher, which may be taken or too high.
		bus := testenv.FreePort(t)
		server := testenv.Redis(t, "--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-announce-ip", loopback)
		node := connect(t, server)
		testenv.Must(t, node.ClusterAddSlotsRange(t.Context(), slots[0], slots[1]).Err())
		for _, earlier := range nodes {
			testenv.Must(t, earlier.Do(t.Context(), "CLUSTER", "MEET", loopback, portOf(server), bus).Err())
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		testenv.Eventually(t, "the cluster is whole", func() bool {
			return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	}
	return nodes
}
