package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"cubist/measure/relay"
	"cubist/server"
	"cubist/server/access"
	"cubist/server/listen"
)

const shortestProxySecret = 16

// accessOptions say how a server is reached, and who vouches for its people.
type accessOptions struct {
	url                                     *url.URL
	certFile, keyFile                       string
	proxyHeader, proxySecretFile, proxyRole string
}

func (o *accessOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("url", "the `URL` at which others reach the server, with the path that a proxy puts it under", o.setURL)
	flags.StringVar(&o.certFile, "tls-cert", "", "speak HTTPS, with the certificate chain in this PEM `FILE`")
	flags.StringVar(&o.keyFile, "tls-key", "", "the PEM `FILE` with the certificate's key")
	flags.StringVar(&o.proxyHeader, "proxy-header", "", "take people's logins from the header of this `NAME`")
	flags.StringVar(&o.proxySecretFile, "proxy-secret", "",
		"believe that header only when "+server.ProxySecretHeader+" has the secret in this `FILE`")
	choiceFlag(cmd, &o.proxyRole, "proxy-role", []string{"none", "viewer", "editor"},
		"the role of a login that no admin has added")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsRequiredTogether("proxy-header", "proxy-secret")
}

func (o *accessOptions) setURL(address string) error {
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil ||
		u.RawQuery+u.Fragment != "" || u.Path != "" && u.Path != path.Clean(u.Path) || strings.Contains(u.Path, ";") {
		return errors.New("write it as https://HOST or https://HOST/PATH")
	}
	o.url = u
	return nil
}

func (o *accessOptions) listen(address string) (*listen.Listener, error) {
	listener, err := listen.Open(address)
	if err == nil && o.certFile != "" {
		if err := listener.Secure(o.certFile, o.keyFile); err != nil {
			return nil, errors.Join(err, listener.Close())
		}
	}
	return listener, err
}

// configure fills in who may visit a server, and where.
func (o *accessOptions) configure(config *server.Config, listener *listen.Listener) (err error) {
	config.Origin, config.URL = listener.Origin(), o.url
	config.Owner = ownerName()
	// A job's token that is still in the shell must not become the owner's.
	if config.Token = os.Getenv(relay.TokenVariable); config.Token == "" || strings.HasPrefix(config.Token, access.TokenPrefix) {
		if config.Token, err = server.Token(config.Catalogue.Dir()); err != nil {
			return err
		}
	}
	config.Proxy, err = o.proxy()
	return err
}

// ownerName asks the environment first, since a static binary cannot look up the users of a site's directory service.
func ownerName() string {
	name := cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"))
	if current, err := user.Current(); name == "" && err == nil {
		name = current.Username
	}
	return cmp.Or(name, "Owner")
}

func (o *accessOptions) proxy() (p server.Proxy, err error) {
	if o.proxySecretFile == "" {
		return p, nil
	}
	secret, err := os.ReadFile(o.proxySecretFile)
	if err != nil {
		return p, err
	}
	if p.Header, p.Secret = o.proxyHeader, strings.TrimSpace(string(secret)); len(p.Secret) < shortestProxySecret {
		return p, fmt.Errorf("%s: the proxy's secret needs at least %d characters", o.proxySecretFile, shortestProxySecret)
	}
	if listen.IsPublic(o.proxySecretFile) {
		return p, fmt.Errorf("%s: every user can read the proxy's secret; run chmod o-r on it", o.proxySecretFile)
	}
	if o.proxyRole != "none" {
		p.Role = access.Role(o.proxyRole)
	}
	return p, nil
}

// announce prints the link, and how to reach it from another computer.
func (o *accessOptions) announce(listener *listen.Listener, path string) {
	if listen.Private(os.Stdout) {
		defer fmt.Fprintln(os.Stderr, "This log has the token, so it is now readable by you alone.")
	}
	if listen.IsJournal(os.Stdout) {
		path = "/?token=TOKEN"
		if o.url != nil {
			path = o.url.EscapedPath() + path
		}
		defer fmt.Printf("The journal gets no secrets. TOKEN is %s, or else in the data directory's file “token”.\n",
			relay.TokenVariable)
	}
	if o.url != nil {
		fmt.Printf("Open %s://%s%s\nListening on %s\n", o.url.Scheme, o.url.Host, path, listener.Addr())
		return
	}
	fmt.Println("Open", listener.Origin()+path)
	tunnel := listener.Tunnel(os.Getenv)
	if tunnel == "" {
		return
	}
	fmt.Printf("\nTo reach it from your own computer, run this there first:\n\n  %s\n\n", tunnel)
	if listener.TunnelOrigin() != listener.Origin() {
		fmt.Println("Then open", listener.TunnelOrigin()+path)
	}
}
