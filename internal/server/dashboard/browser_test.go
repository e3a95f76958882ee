package dashboard_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server"
)

const token = "a-token-for-the-tests-only"

// A browser is a headless Chromium that has signed in to the real server.
type browser struct {
	t    testing.TB
	ctx  context.Context
	site string
	// standIn answers in the server's place while it is set.
	standIn atomic.Pointer[http.Handler]
}

// badGateway answers as a proxy does when what is behind it has gone.
var badGateway http.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })

func (r *rig) browse() *browser {
	r.t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Need(r.t, "chromium")), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+r.t.TempDir(), "PATH="+os.Getenv("PATH")))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root with its sandbox.
	}
	b := &browser{t: r.t}
	handler := server.New(r.client, server.Options{Token: token})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if standIn := b.standIn.Load(); standIn != nil {
			(*standIn).ServeHTTP(w, request)
			return
		}
		handler.ServeHTTP(w, request)
	}))
	r.t.Cleanup(site.Close)

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	r.t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	r.t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	r.t.Cleanup(cancel)
	b.site = site.URL
	b.watchConsole()
	b.do(chromedp.Navigate(server.SignInLink(site.Listener.Addr(), token)))
	b.awaitText("h1", "Batches")
	return b
}

// watchConsole fails the test on an exception, or on anything that the content policy had to stop.
func (b *browser) watchConsole() {
	ctx, stop := context.WithCancel(b.ctx)
	b.do(chromedp.Navigate("about:blank")) // The browser lives as long as the context that starts it.
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy") {
				b.t.Errorf("the console says: %s", message.Text)
			}
		}
	}()
	b.t.Cleanup(func() {
		stop()
		<-done
	})
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) open(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.site + address))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// submit takes steps that lead to another page, and waits for that page.
func (b *browser) submit(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// press clicks something that leads to another page.
func (b *browser) press(selector string) {
	b.t.Helper()
	b.submit(chromedp.Click(chromedp.CSS(selector)))
}

// followClick clicks something that leads to another page. It uses a script, because chromedp finds no
// element in a page that has come out of the browser's back-forward cache.
func (b *browser) followClick(selector string) {
	b.t.Helper()
	b.submit(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("document.querySelector(%q).click()", selector)))
}

func (b *browser) keys(keys string, modifiers ...kb.Modifier) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// fillIn types into a field key by key, in place of what it holds.
func (b *browser) fillIn(name, text string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`(field => { field.focus(); field.select() })(document.querySelector("[name=%s]"))`, name))
	b.keys(text)
}

func (b *browser) allowScripts(allow bool) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !allow})
	if err != nil {
		b.t.Fatal(err)
	}
}

// eval returns the value of a JavaScript expression, as text.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func (b *browser) expect(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b *browser) expectCount(selector string, want int) {
	b.t.Helper()
	b.expect(fmt.Sprintf("document.querySelectorAll(%q).length", selector), fmt.Sprint(want))
}

// awaitText waits until an element is on show and holds a text.
func (b *browser) awaitText(selector, text string) {
	b.t.Helper()
	expression := fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))`, selector, text)
	testenv.Eventually(b.t, fmt.Sprintf("%s shows %q", selector, text), func() bool {
		// It fails while one page gives way to the next.
		shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression))
		return err == nil && shown
	})
}
