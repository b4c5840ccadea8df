package listen

import (
	"crypto/tls"
	"fmt"
	"sync"
	"time"
)

// rereadEvery lets a renewed certificate take over without a restart.
const rereadEvery = time.Minute

// Secure makes the listener speak TLS, with a certificate chain and its key from PEM files.
func (l *Listener) Secure(certFile, keyFile string) error {
	c := &certificate{certFile: certFile, keyFile: keyFile}
	if _, err := c.get(nil); err != nil {
		return fmt.Errorf("TLS: %w", err)
	}
	l.Listener, l.secure = tls.NewListener(l.Listener, &tls.Config{GetCertificate: c.get, MinVersion: tls.VersionTLS12}), true
	return nil
}

type certificate struct {
	certFile, keyFile string

	mutex sync.Mutex
	pair  *tls.Certificate
	read  time.Time
}

// get keeps the last good pair while the files are being replaced.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if time.Since(c.read) > rereadEvery {
		pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
		if c.read = time.Now(); err == nil {
			c.pair = &pair
		} else if c.pair == nil {
			return nil, err
		}
	}
	return c.pair, nil
}
