package kerberos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

const cacheVariable = "KRB5CCNAME"

// findTicketCache returns the path of the cache that kinit writes.
func (p *profile) findTicketCache() (string, error) {
	uid := strconv.Itoa(os.Getuid())
	name := cmp.Or(os.Getenv(cacheVariable), p.getDefault("default_ccache_name"), "/tmp/krb5cc_%{uid}")
	name = strings.NewReplacer("%{uid}", uid, "%{euid}", uid, "%{USERID}", uid, "%{TEMP}", os.TempDir()).Replace(name)
	cacheType, path, hasType := strings.Cut(name, ":")
	switch {
	case !hasType || filepath.IsAbs(name):
		return name, nil
	case cacheType == "FILE":
		return path, nil
	case cacheType == "DIR" && strings.HasPrefix(path, ":"):
		return path[1:], nil
	case cacheType == "DIR":
		primary, _ := os.ReadFile(filepath.Join(path, "primary")) // kinit creates it
		return filepath.Join(path, cmp.Or(strings.TrimSpace(string(primary)), "tkt")), nil
	}
	return "", fmt.Errorf("hbrun cannot read a Kerberos ticket cache of type %s; set %s=FILE:/tmp/krb5cc_%s, and run kinit again", cacheType, cacheVariable, uid)
}

// loadTicketCache uses the file, unless this client has renewed the ticket beyond the one in it.
func (c *Client) loadTicketCache() (*client.Client, error) {
	cache, err := c.profile.readTicketCache()
	if c.cache != nil && (err != nil || findTGT(cache).EndTime.Before(findTGT(c.cache).EndTime)) {
		cache, err = c.cache, nil
	}
	if err != nil {
		return nil, err
	}
	if expiry := findTGT(cache).EndTime; time.Now().After(expiry) {
		return nil, fmt.Errorf("the Kerberos ticket of %s expired at %s; run kinit", formatPrincipal(cache.GetClientCredentials()), expiry.Format(time.DateTime+" MST"))
	}
	session, err := client.NewFromCCache(cache, c.profile.buildConfig(), client.DisablePAFXFAST(true))
	if err != nil {
		return nil, errors.New("the Kerberos ticket cache has a malformed ticket; run kinit")
	}
	c.cache = cache
	return session, nil
}

func (p *profile) readTicketCache() (*credentials.CCache, error) {
	path, err := p.findTicketCache()
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no Kerberos ticket cache at %s; run kinit, or set hbase.client.keytab.file and hbase.client.keytab.principal", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the Kerberos ticket cache: %w", err)
	}
	cache, malformedErr := &credentials.CCache{}, fmt.Errorf("%s is not a Kerberos ticket cache with a ticket-granting ticket; run kinit", path)
	if convertPanic(func() error { return cache.Unmarshal(content[:len(content):len(content)]) }, malformedErr) != nil || findTGT(cache) == nil {
		return nil, malformedErr
	}
	return cache, nil
}

// findTGT returns the ticket-granting ticket, or nil.
func findTGT(cache *credentials.CCache) *credentials.Credential {
	if tgt, found := cache.GetEntry(types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+cache.GetClientRealm())); found {
		return tgt
	}
	return nil
}

// scheduleRenewal renews a renewable ticket after half of its remaining lifetime, so that a connection
// can still be opened late in a long run. The user's cache file is never written.
func (c *Client) scheduleRenewal() {
	if c.cache == nil {
		return
	}
	const minRenewalDelay = 200 * time.Millisecond
	tgt := findTGT(c.cache)
	if delay := time.Until(tgt.EndTime) / 2; delay > minRenewalDelay && tgt.RenewTill.After(tgt.EndTime) {
		c.renewalTimer = time.AfterFunc(delay, func() {
			_ = c.runExchange(context.Background(), c.renewTGT) // a later connection reports an expired ticket
		})
	}
}

// renewTGT schedules the next attempt even if it fails.
func (c *Client) renewTGT() error {
	tgt := findTGT(c.cache)
	var ticket messages.Ticket
	var response messages.TGSRep
	err := ticket.Unmarshal(tgt.Ticket)
	if err == nil {
		_, response, err = c.session.TGSREQGenerateAndExchange(ticket.SName, ticket.Realm, ticket, tgt.Key, true)
	}
	if err == nil {
		tgt.Ticket, err = response.Ticket.Marshal()
		renewed := response.DecryptedEncPart
		tgt.Key, tgt.StartTime, tgt.EndTime, tgt.RenewTill = renewed.Key, renewed.StartTime, renewed.EndTime, renewed.RenewTill
	}
	return errors.Join(err, c.reloadCredentials())
}
