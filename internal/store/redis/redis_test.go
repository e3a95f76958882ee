package redis_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/redis"
	"github.com/redraft/redraft/internal/store/storetest"
)

func open(t *testing.T, url string) (*redis.Store, error) {
	t.Helper()
	server, err := redis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	return redis.Open(t.Context(), server, uuid.NewString())
}

func TestConformance(t *testing.T) {
	server := testenv.Redis(t, "--user", "ana", "on", ">p@ss", "~*", "+@all", "--requirepass", "other")
	storetest.Run(t, func(t *testing.T) store.Store {
		s, err := open(t, "redis://ana:p%40ss@"+server.Address+"/3")
		if err != nil {
			t.Fatal(err)
		}
		return s
	})
}

func TestHealthWarnsOfLostWork(t *testing.T) {
	s, err := open(t, testenv.Redis(t, "--appendonly", "no", "--maxmemory", "20mb", "--maxmemory-policy", "allkeys-lru").URL)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	health, err := s.Health(t.Context())
	said := strings.Join(health.Warnings, "\n")
	if err != nil || !strings.Contains(said, "noeviction") || !strings.Contains(said, "appendonly") || health.Room > 20<<20 {
		t.Errorf("got %+v, %v", health, err)
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	address := "127.0.0.1:" + testenv.FreePort(t)
	for _, url := range []string{
		"redis://:s3cret@" + address, "redis://:s3cret%zz@" + address, "http://:s3cret@" + address,
		"redis+sentinel://:s3cret@" + address, "redis+ring://:s3cret@" + address, "user:s3cret@" + address,
	} {
		if _, err := open(t, url); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want an error without the password", url, err)
		}
	}
}
