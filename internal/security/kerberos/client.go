// Package kerberos obtains Kerberos tickets, and implements SASL's GSSAPI mechanism on them.
//
// No error of this package contains a key or a ticket. gokrb5's parsers quote their input in errors
// and panic on truncated input, so their errors are replaced and their panics recovered.
package kerberos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Options select the user's credentials. The zero value selects the ticket cache that kinit writes.
type Options struct {
	// Keytab, if set, is a file with the keys of Principal.
	Keytab, Principal string
	// ConfigFile, if set, overrides KRB5_CONFIG.
	ConfigFile string
}

// A Client holds one user's tickets, and keeps them valid until it is closed. It is safe for concurrent use.
type Client struct {
	options Options
	profile *profile
	// identity does not change after Login.
	identity *credentials.Credentials

	// mutex is held during requests to the KDC, so that concurrent connections share their results.
	mutex   sync.Mutex
	session *client.Client
	// cache is nil with a keytab, for which gokrb5 renews the session itself.
	cache        *credentials.CCache
	renewalTimer *time.Timer
	isClosed     bool
}

// Login obtains a ticket-granting ticket from the keytab or the ticket cache.
func Login(ctx context.Context, options Options) (*Client, error) {
	configuration, err := readProfile(options.ConfigFile)
	if err != nil {
		return nil, err
	}
	c := &Client{options: options, profile: configuration}
	if err := c.runExchange(ctx, c.reloadCredentials); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// GetPrincipal returns the user's principal, with its realm.
func (c *Client) GetPrincipal() string { return formatPrincipal(c.identity) }

func formatPrincipal(identity *credentials.Credentials) string {
	return identity.CName().PrincipalNameString() + "@" + identity.Realm()
}

// Close stops the renewal of tickets. It does not wait for a request to an unresponsive KDC.
func (c *Client) Close() {
	go func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.isClosed = true
		c.replaceSession(nil)
	}()
}

// runExchange calls exchange under the mutex. gokrb5 takes no context, so exchange may outlive the call.
func (c *Client) runExchange(ctx context.Context, exchange func() error) error {
	done := make(chan error, 1)
	go func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.isClosed {
			done <- errors.New("the Kerberos client is closed")
			return
		}
		done <- convertPanic(exchange, errors.New("the response of the Kerberos KDC is malformed"))
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return fmt.Errorf("the Kerberos KDC did not respond; check its address in krb5.conf (%w)", context.Cause(ctx))
	}
}

// convertPanic returns replacement if call panics.
func convertPanic(call func() error, replacement error) (err error) {
	defer func() {
		if recover() != nil {
			err = replacement
		}
	}()
	return call()
}

func (c *Client) replaceSession(session *client.Client) {
	if c.session != nil {
		c.session.Destroy()
	}
	if c.renewalTimer != nil {
		c.renewalTimer.Stop()
	}
	c.session = session
}

// openSession reads the keytab or the cache on every call, because another program may have replaced it.
func (c *Client) openSession() (*client.Client, error) {
	if c.options.Keytab != "" {
		return c.loginWithKeytab()
	}
	return c.loadTicketCache()
}

func (c *Client) reloadCredentials() error {
	session, err := c.openSession()
	switch {
	case err != nil:
		return err
	case c.identity == nil:
		c.identity = credentials.NewFromPrincipalName(session.Credentials.CName(), session.Credentials.Realm())
	case formatPrincipal(session.Credentials) != c.GetPrincipal():
		return fmt.Errorf("the Kerberos ticket cache changed from %s to %s during the run", c.GetPrincipal(), formatPrincipal(session.Credentials))
	}
	c.replaceSession(session)
	c.scheduleRenewal()
	return nil
}

// fetchTicket returns a ticket for a principal of the form service/host@REALM. Without a realm,
// krb5.conf maps the host to one.
func (c *Client) fetchTicket(ctx context.Context, principal string) (messages.Ticket, types.EncryptionKey, error) {
	name, realm, _ := strings.Cut(principal, "@")
	var ticket messages.Ticket
	var key types.EncryptionKey
	requestTicket := func() (err error) {
		if realm != "" { // gokrb5 derives the realm from the last component
			c.session.Config.DomainRealm[name[strings.LastIndex(name, "/")+1:]] = realm
		}
		ticket, key, err = c.session.GetServiceTicket(name)
		return err
	}
	err := c.runExchange(ctx, func() error {
		if requestTicket() == nil {
			return nil
		}
		if err := c.reloadCredentials(); err != nil {
			return err
		}
		return describeKDCError(requestTicket(), principal)
	})
	if err != nil {
		return messages.Ticket{}, types.EncryptionKey{}, err
	}
	return ticket, key, nil
}

// NewLibraryClient returns a separate gokrb5 client for the same user. The caller must Destroy it.
func (c *Client) NewLibraryClient(ctx context.Context) (*client.Client, error) {
	var session *client.Client
	err := c.runExchange(ctx, func() (err error) {
		session, err = c.openSession()
		return err
	})
	if err != nil {
		return nil, err
	}
	return session, nil
}

// kdcErrorHints maps a text in gokrb5's errors, which have no types, to the cause and the fix.
var kdcErrorHints = []struct{ text, hint string }{
	{"KDC_ERR_S_PRINCIPAL_UNKNOWN", "the KDC does not know that principal; check the kerberos.principal properties, and the DNS name that replaces _HOST"},
	{"KDC_ERR_C_PRINCIPAL_UNKNOWN", "the KDC does not know the user; check the principal's name and realm"},
	{"KDC_ERR_CLIENT_REVOKED", "the KDC has disabled or locked the user"},
	{"KDC_ERR_KEY_EXPIRED", "the user's password has expired; change it, and export the keytab again"},
	{"KDC_ERR_ETYPE_NOSUPP", "the KDC and hbrun have no encryption type in common; give the principal an AES key"},
	{"KRB_AP_ERR_TKT_EXPIRED", "the ticket has expired; run kinit"},
	{"KRB_AP_ERR_SKEW", clockSkewHint},
	{"KRB_AP_ERR_TKT_NYV", clockSkewHint},
	{"clock skew", clockSkewHint},
	{"KDC_ERR_PREAUTH_FAILED", wrongKeyHint},
	{"KRB_AP_ERR_BAD_INTEGRITY", wrongKeyHint},
	{"error decrypting", wrongKeyHint},
	{"matching key not found", wrongKeyHint},
}

const (
	clockSkewHint = "the clocks of this machine and the KDC differ too much; synchronize them"
	wrongKeyHint  = "the key does not match the KDC's; export the keytab again, or run kinit again"
)

// describeKDCError may include the text of err, because the errors of an exchange contain no keys.
func describeKDCError(err error, principal string) error {
	if err == nil {
		return nil
	}
	text, hint := err.Error(), ""
	for _, known := range kdcErrorHints {
		if hint == "" && strings.Contains(text, known.text) {
			hint = known.hint
		}
	}
	if hint == "" && strings.Contains(text, "Networking_Error") {
		hint = "the KDC is unreachable; check its address in krb5.conf (" + text[strings.LastIndex(text, ": ")+len(": "):] + ")"
	}
	return fmt.Errorf("cannot get a Kerberos ticket for %s: %s", principal, cmp.Or(hint, text))
}
