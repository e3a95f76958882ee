package liveness

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"github.com/redraft/redraft/internal/dev/testenv"
)

func hold(t *testing.T, dir string) *Lock {
	t.Helper()
	l, err := Hold(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Release)
	return l
}

// die ends a lock as the operating system does, which leaves its file.
func (l *Lock) die() { l.file.Close() }

func reaped(t *testing.T, by *Lock) (ids []string) {
	t.Helper()
	err := by.Reap(func(id string) error {
		ids = append(ids, id)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return ids
}

func TestOnlyTheDeadAreReapedAndNoFileStays(t *testing.T) {
	dir := t.TempDir()
	self, alive, dead, stopped := hold(t, dir), hold(t, dir), hold(t, dir), hold(t, dir)
	dead.die()
	stopped.Release()
	if ids := reaped(t, self); !slices.Equal(ids, []string{dead.ID}) {
		t.Errorf("reaped %v, want only %s", ids, dead.ID)
	}
	self.Release()
	alive.Release()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the folder holds %v, %v", left, err)
	}
}

func TestAChildDoesNotKeepItsParentsLock(t *testing.T) {
	dir := t.TempDir()
	self, parent := hold(t, dir), hold(t, dir)
	child := exec.CommandContext(t.Context(), testenv.Need(t, "sleep"), "600")
	testenv.Must(t, child.Start())
	t.Cleanup(func() { _ = child.Wait() }) // The end of the test's context kills it.

	parent.die()
	testenv.Eventually(t, "the parent is reaped", func() bool { return slices.Contains(reaped(t, self), parent.ID) })
}

func TestAFailedCleanUpIsTriedAgain(t *testing.T) {
	dir := t.TempDir()
	self, dead := hold(t, dir), hold(t, dir)
	dead.die()
	busy := errors.New("the store is busy")
	if err := self.Reap(func(string) error { return busy }); !errors.Is(err, busy) {
		t.Errorf("got %v, want %v", err, busy)
	}
	if ids := reaped(t, self); !slices.Equal(ids, []string{dead.ID}) {
		t.Errorf("reaped %v, want %s", ids, dead.ID)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	self := hold(t, t.TempDir())
	if err := os.WriteFile(self.path(""), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if ids := reaped(t, self); len(ids) > 0 {
		t.Errorf("reaped %q", ids)
	}
}

func TestAMissingFileProvesNothing(t *testing.T) {
	self := hold(t, t.TempDir())
	_ = self.reap("removed-since-the-listing", func(id string) error {
		t.Errorf("%s was taken for dead", id)
		return nil
	})
}

func TestAFileCannotBeLockedWhileItIsReaped(t *testing.T) {
	self := hold(t, t.TempDir())
	// A process that is starting has made its file, and not yet locked it.
	if err := os.WriteFile(self.path(uuid.NewString()), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	var refused bool
	_ = self.Reap(func(id string) error {
		file := flock.New(self.path(id))
		defer file.Close()
		locked, err := file.TryLock()
		refused = !locked && err == nil
		return nil
	})
	if !refused {
		t.Error("a process could start work under an id that was being reaped")
	}
}
