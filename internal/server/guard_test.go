package server

import (
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
)

func TestEveryRouteButHealthNeedsTheToken(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	for _, route := range append(Routes(), "GET /", "POST /new", "GET /v1/nothing", "POST /static/style.css") {
		route = strings.Replace(route, "{id}", unknownID, 1)
		for _, header := range []string{"", "Bearer", "Bearer wrong", "Bearer " + token + "x", "Basic " + token, token} {
			if got := s.do(route, "", "Authorization", header); route == "GET /healthz" {
				got.is(200)
			} else {
				got.refuses(401, "Bearer")
			}
		}
	}
	s.do("GET /v1/batches", "", "Authorization", "bearer "+token).is(200)
	s.do("GET /static/style.css", "", "Authorization", "").is(200)
}

func TestWithoutATokenNobodyGetsIn(t *testing.T) {
	t.Parallel()
	s := listen(t, New(servertest.New(t, "").Client, Options{}))
	s.do("GET /v1/batches", "", "Authorization", "Bearer ").is(401)
	s.do("GET /v1/batches", "", "Authorization", "", "Host", "localhost", "Cookie", "redraft=").is(401)
	s.do("GET /sign-in?token=", "").is(401)
}

func TestTheLinkSignsABrowserIn(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	path := strings.TrimPrefix(SignInLink(s.address, token), "http://"+s.address.String())
	got := s.do("GET "+path, "", "Authorization", "", "Sec-Fetch-Site", "cross-site").is(303)
	testenv.Same(t, got.header.Get("Location"), "/")
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	testenv.Must(t, err)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure || strings.Contains(cookie.Value, "t0ken") {
		t.Errorf("cookie %s", cookie)
	}
	pair := cookie.Name + "=" + cookie.Value
	testenv.Same(t, s.do("GET /", "", "Authorization", "", "Cookie", pair).is(200).header.Get("Content-Security-Policy"), contentPolicy)
	s.do("GET /v1/batches", "", "Authorization", "", "Cookie", pair).is(200)
	s.do("GET /v1/batches", "", "Authorization", "", "Cookie", pair+"0").is(401)
	s.do("GET /v1/batches", "", "Authorization", "Bearer wrong", "Cookie", pair).is(401)

	if got := s.do("GET "+path, "", "X-Forwarded-Proto", "https").header.Get("Set-Cookie"); !strings.Contains(got, "Secure") {
		t.Errorf("behind TLS the cookie is %s", got)
	}
}

func TestTheFormReturnsToThePageThatWasAskedFor(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	page := s.do("GET /batches/last?state=held", "", "Authorization", "", "Accept", "text/html").is(401).body
	if !strings.Contains(page, `name="next" value="/batches/last?state=held"`) {
		t.Errorf("the page has no way back:\n%s", page)
	}
	post := func(token, next string) reply {
		return s.do("POST /sign-in", url.Values{"token": {token}, "next": {next}}.Encode(),
			"Authorization", "", "Content-Type", "application/x-www-form-urlencoded")
	}
	testenv.Same(t, post(token+"\n", "/batches/last?state=held").is(303).header.Get("Location"), "/batches/last?state=held")
	for _, away := range []string{"", "https://other.invalid/", "//other.invalid", `/\other.invalid`, "/\t/other.invalid", `/./\other.invalid`} {
		testenv.Same(t, post(token, away).is(303).header.Get("Location"), "/")
	}
	wrong := post("wrong", `/"><script>`).is(401)
	if wrong.header.Get("Set-Cookie") != "" || strings.Contains(wrong.body, "<script>") || !strings.Contains(wrong.body, `role="alert"`) {
		t.Errorf("a wrong token got %v\n%s", wrong.header, wrong.body)
	}
}

func TestForeignHostsAreRefused(t *testing.T) {
	t.Parallel()
	s := listen(t, New(servertest.New(t, "").Client, Options{Token: token, Hosts: []string{"Redraft.test:443"}}))
	for _, host := range []string{"localhost", "LOCALHOST.:80", "127.0.0.1:1", "[::1]:8484", "192.0.2.7", "redraft.test"} {
		s.do("GET /v1/batches", "", "Host", host).is(200)
	}
	for _, host := range []string{"other.invalid", "localhost.other.invalid", "127.0.0.1.other.invalid:8484"} {
		for _, route := range []string{"GET /v1/batches", "GET /", "GET /sign-in", "GET /static/style.css"} {
			s.do(route, "", "Host", host).refuses(403, "--host")
		}
		s.do("GET /healthz", "", "Host", host).is(200)
	}
}

func TestOtherOriginsCannotWrite(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	for _, route := range []string{"POST /v1/batches", "POST /new", "POST /sign-in"} {
		s.do(route, mixedFile, "Origin", "http://other.invalid").refuses(403, "origin")
		s.do(route, mixedFile, "Origin", "null").refuses(403, "origin")
		s.do(route, mixedFile, "Sec-Fetch-Site", "same-site").refuses(403, "origin")
	}
	s.do("POST /v1/batches", mixedFile, "Origin", "http://"+s.address.String()).is(201)
}

func TestMonitorServesOnlyHealthAndMetrics(t *testing.T) {
	t.Parallel()
	s := listen(t, Monitor(servertest.New(t, "").Client, Options{Token: token}))
	s.do("GET /healthz", "", "Authorization", "").is(200)
	s.do("GET /metrics", "", "Host", "worker:9090").is(200)
	s.do("GET /metrics", "", "Authorization", "", "Host", "worker", "Cookie", "redraft="+digestOf(token)).refuses(401, "Bearer")
	s.do("GET /v1/batches", "").refuses(404, "no route")
}

func TestSignInLinkNamesAnAddressThatCanBeOpened(t *testing.T) {
	t.Parallel()
	for ip, host := range map[string]string{"127.0.0.1": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "127.0.0.1", "::1": "[::1]"} {
		testenv.Same(t, SignInLink(&net.TCPAddr{IP: net.ParseIP(ip), Port: 8484}, "a+b"), "http://"+host+":8484/sign-in?token=a%2Bb")
	}
}
