package e2e

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// selfSigned writes a certificate for loopback and its key, and returns a client that trusts it.
func selfSigned(t *testing.T) (certFile, keyFile string, client *http.Client) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(err)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	chain, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), x509.NewCertPool()
	check(os.WriteFile(certFile, chain, 0o600))
	check(os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots.AppendCertsFromPEM(chain)
	jar, err := cookiejar.New(nil)
	check(err)
	return certFile, keyFile, &http.Client{Jar: jar, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
}

func TestATeamServerSpeaksTLSAndLogsNoSecret(t *testing.T) {
	certFile, keyFile, browser := selfSigned(t)
	logPath := filepath.Join(t.TempDir(), "log")
	log, err := os.Create(logPath)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server := exec.CommandContext(t.Context(), binary, "serve", "--listen=0", "--data", t.TempDir(),
		"--tls-cert", certFile, "--tls-key", keyFile)
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	var link []string
	for start := time.Now(); link == nil; time.Sleep(20 * time.Millisecond) {
		link = regexp.MustCompile(`(https://[^/]+)\S+token=(\w+)\n`).FindStringSubmatch(string(contentOf(t, logPath)))
		if time.Since(start) > time.Minute {
			t.Fatalf("no link in %s", contentOf(t, logPath))
		}
	}
	origin, ownersToken := link[1], link[2]

	t.Setenv("SSL_CERT_FILE", certFile)
	t.Setenv("CUBIST_TOKEN", ownersToken)
	invitation := strings.TrimSpace(mustRun(t, "invite", "Ada", "--role=editor", "--server", origin))
	jobsToken := strings.TrimSpace(mustRun(t, "token", "--server", origin))
	joined, err := browser.Post(invitation, "", nil)
	if err != nil || joined.StatusCode != http.StatusOK || joined.Body.Close() != nil {
		t.Fatal(joined, err)
	}
	cookie := joined.Request.Response.Cookies()[0]
	if me := fetch(t, browser, origin+cookie.Path+"api/me"); !cookie.Secure || !strings.Contains(me, `"Ada","role":"editor"`) {
		t.Errorf("the cookie %v is for %s", cookie, me)
	}

	t.Setenv("CUBIST_TOKEN", jobsToken)
	if _, stderr, status := run(t, "invite", "--server", origin); status != 1 || !strings.Contains(stderr, "can only upload") {
		t.Errorf("with a job's token: status %d, %s", status, stderr)
	}
	logged := string(contentOf(t, logPath))
	for _, secret := range []string{filepath.Base(invitation), jobsToken, cookie.Value} {
		if strings.Contains(logged, secret) {
			t.Errorf("%s is in the log: %s", secret, logged)
		}
	}
	if info, err := log.Stat(); err != nil || info.Mode().Perm()&0o077 != 0 {
		t.Errorf("others can read the owner's link: %v, %v", info.Mode(), err)
	}
}

func TestTheJournalGetsNoToken(t *testing.T) {
	server := exec.CommandContext(t.Context(), "sh", "-c",
		`export JOURNAL_STREAM=$(stat -Lc %d:%i /proc/$$/fd/1); exec "$@"`, "sh",
		binary, "serve", "--listen=0", "--url=https://hub.test/cubist", "--data", t.TempDir())
	journal, err := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("cannot start the server", err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	if line, err := bufio.NewReader(journal).ReadString('\n'); line != "Open https://hub.test/cubist/?token=TOKEN\n" {
		t.Errorf("it prints %q, %v", line, err)
	}
}

func TestServeRefusesUnsafeOrDamagedAccessOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, secret := range map[string]string{"short": "secret", "public": "a secret that is long enough"} {
		if os.WriteFile(name, []byte(secret), 0o600) != nil || os.Chmod(name, 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
	for flags, want := range map[string]string{
		"--proxy-header=X-User":                       "proxy-secret",
		"--proxy-header=X-User --proxy-secret=short":  "at least 16 characters",
		"--proxy-header=X-User --proxy-secret=public": "every user can read",
		"--tls-cert=short --tls-key=short":            "TLS: ",
		"--url=hub.test/cubist":                       "https://HOST/PATH",
	} {
		stdout, stderr, status := run(t, append([]string{"serve", "--listen=0", "--data=data"}, strings.Fields(flags)...)...)
		if status == 0 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %q, %q", flags, status, stdout, stderr)
		}
	}
}
