package apply

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
)

const lines = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n"

// shout returns lines with some of them in capitals.
func shout(words ...string) string {
	text := lines
	for _, word := range words {
		text = strings.Replace(text, word, strings.ToUpper(word), 1)
	}
	return text
}

func TestChangesMergeWithEachOtherAndWithAPersonsEdits(t *testing.T) {
	p := newProject(t, files{"a": shout("four")})
	p.job(files{"a": lines}, files{"a": shout("one"), "deep/new": "x"})
	p.job(files{"a": lines}, files{"a": shout("seven")})
	testenv.Same(t, p.apply(Options{}).Applied, []int{1, 2})
	again := p.apply(Options{})
	testenv.Same(t, len(again.Applied)+len(again.Written)+len(again.Undone), 0)
	p.holds(files{"a": shout("one", "four", "seven"), "deep/new": "x"})
}

func TestAConflictLeavesOutTheWholeJobAndWhatWasBuiltOnIt(t *testing.T) {
	p := newProject(t, files{"b": "mine\n"})
	p.job(files{"b": "old\n"}, files{"a": "x", "b": "theirs\n"})
	p.job(nil, files{"c": "x"}, 1)
	p.job(nil, files{"d": "x"})
	p.job(nil, files{"D": "x"})
	p.job(files{"deleted": "old\n"}, files{"deleted": "new\n"})
	leftOut := p.apply(Options{}, 1, 2, 4, 5).LeftOut
	testenv.Same(t, []bool{leftOut[0].Mendable, leftOut[1].Mendable}, []bool{true, false})
	p.holds(files{"b": "mine\n", "d": "x"})
}

func TestAnUndoneChangeComesBackOnlyOnRequest(t *testing.T) {
	p := newProject(t, files{"a": lines, "b": lines})
	p.job(files{"a": lines}, files{"a": shout("one")})
	p.job(files{"b": lines}, files{"b": shout("one")})
	p.job(files{"b": shout("one")}, files{"b": lines}, 2) // It takes back job 2, which no person did.
	p.apply(Options{})
	p.write("a", shout("seven"))
	testenv.Same(t, jobsOf(p.apply(Options{}).Undone), []int{1})
	p.holds(files{"a": shout("seven"), "b": lines})
	p.apply(Options{Again: true})
	p.holds(files{"a": shout("one", "seven"), "b": lines})
}

func TestANewDraftTakesThePlaceOfTheAppliedOne(t *testing.T) {
	p := newProject(t, files{"a": lines, "b": lines})
	p.job(files{"a": lines, "b": lines}, files{"a": "first\n", "b": "first\n"})
	p.apply(Options{})
	p.changes = nil
	p.job(files{"a": lines}, files{"a": "second\n"})
	p.apply(Options{})
	p.holds(files{"a": "second\n", "b": lines})
}

func TestModesAreKeptAndForbiddenPathsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs modes and links")
	}
	p, outside := newProject(t, files{"run": "old\n", "real/a": "old\n"}), newProject(t, nil)
	testenv.Must(t, errors.Join(os.Chmod(p.path("run"), 0o750),
		os.Symlink(outside.dir, p.path("out")), os.Symlink("real", p.path("inner")), os.Symlink("real/a", p.path("link"))))
	for _, name := range []string{"out/x", "inner/x", "../x", outside.path("x"), ".git/config", "sub/.env", "real"} {
		p.job(nil, files{name: "x", "beside": "x"})
	}
	p.job(files{"link": "old\n"}, files{"link": "x"})
	p.job(files{"run": "old\n"}, files{"run": "new\n"})
	p.apply(Options{}, 1, 2, 3, 4, 5, 6, 7, 8)
	p.holds(files{"run": "new\n", "real/a": "old\n"})
	outside.holds(files{})
	info, err := os.Stat(p.path("run"))
	testenv.Must(t, err)
	testenv.Same(t, info.Mode().Perm(), 0o750)
}

func TestAFileThatIsSavedDuringTheCheckIsMergedAndCheckedAnew(t *testing.T) {
	p := newProject(t, files{"a": lines})
	p.job(files{"a": lines}, files{"a": shout("one")})
	options, runs := checking(func(files) bool { p.write("a", shout("seven")); return true })
	p.apply(options)
	p.holds(files{"a": shout("one", "seven")})
	testenv.Same(t, *runs, 2)
}

func TestAFileThatIsSavedDuringTheWritingTakesItsJobBackOut(t *testing.T) {
	p := newProject(t, files{"a": lines, "z": lines})
	p.job(files{"a": lines, "z": lines}, files{"a": shout("one"), "new": "x", "z": shout("one")})
	p.saving = func(ledger.Applied) error { p.write("z", "mine\n"); return nil }
	p.apply(Options{}, 1)
	p.holds(files{"a": lines, "z": "mine\n"})
}

func TestTheNextApplyFinishesOneThatWasKilled(t *testing.T) {
	for name, test := range map[string]struct {
		z       string
		leftOut []int
		want    files
	}{
		"untouched since": {lines, nil, files{"a": shout("one"), "new": "second\n", "z": shout("one")}},
		"edited since":    {"mine\n", []int{1, 2}, files{"a": lines, "z": "mine\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{"a": lines, "z": lines})
			p.job(files{"a": lines, "z": lines}, files{"a": shout("one"), "new": "first\n", "z": shout("one")})
			p.job(files{"new": "first\n"}, files{"new": "second\n"}, 1)
			p.saving = func(record ledger.Applied) error {
				if record.Writing == nil {
					return errors.New("killed")
				}
				return nil
			}
			if _, err := p.tryApply(Options{}); err == nil {
				t.Fatal("the apply was not cut short")
			}
			p.saving = nil
			p.write("z", test.z) // As if it had died while it wrote the last file.
			p.write(tempName, "ON")
			p.apply(Options{}, test.leftOut...)
			p.holds(test.want)
		})
	}
}

func TestASecondApplyWaitsForTheFirst(t *testing.T) {
	dir := t.TempDir()
	first, err := Lock(t.Context(), dir, func() { t.Error("the first one waited") })
	testenv.Must(t, err)
	ctx, giveUp := context.WithCancel(t.Context())
	if _, err := Lock(ctx, dir, giveUp); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v while the folder was held", err)
	}
	second, err := Lock(t.Context(), dir, first.Close)
	testenv.Must(t, err)
	second.Close()
}

func TestAJobIsNotSentBackForADeletedFileOrOneOfTheStore(t *testing.T) {
	p := newProject(t, files{"renamed": lines})
	p.job(files{"a": lines}, files{"a": shout("one")})
	p.job(nil, files{"data/redraft.db-wal": "x"})
	leftOut := p.apply(Options{}, 1, 2).LeftOut
	testenv.Same(t, leftOut[0].Reason, "changes a, which has been deleted")
	testenv.Same(t, []bool{leftOut[0].Mendable, leftOut[1].Mendable}, []bool{false, false})
}

func TestDraftedHasWhatEarlierAppliesWroteAndNothingThatIsLeftOut(t *testing.T) {
	p := newProject(t, files{"mine": "x"})
	p.job(nil, files{".gitignore": "!mine\n"})
	p.apply(Options{})
	p.job(nil, files{"new": "x"})
	p.job(nil, files{"mine": "y"})
	testenv.Same(t, p.apply(Options{}, 3).Drafted, []string{".gitignore", "new"})
}
