package kerberos

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
)

// aesKeyTypes are the session key types that have the wrap tokens of RFC 4121.
var aesKeyTypes = []int32{
	etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
}

// requestedKeyTypes includes RC4 for users who have no other long-term key.
var requestedKeyTypes = slices.Concat(aesKeyTypes, []int32{etypeID.RC4_HMAC})

func (c *Client) loginWithKeytab() (*client.Client, error) {
	content, err := os.ReadFile(c.options.Keytab)
	if err != nil {
		return nil, fmt.Errorf("cannot read the keytab: %w", err)
	}
	keys, malformedErr := keytab.New(), fmt.Errorf("%s is not a keytab, or is truncated; export it again", c.options.Keytab)
	if convertPanic(func() error { return keys.Unmarshal(content) }, malformedErr) != nil || len(keys.Entries) == 0 {
		return nil, malformedErr
	}
	configuration := c.profile.buildConfig()
	name, realm, _ := strings.Cut(c.options.Principal, "@")
	realm = cmp.Or(realm, configuration.LibDefaults.DefaultRealm)
	principal := name + "@" + realm

	var principals []string
	hasKeyType := map[int32]bool{}
	for _, entry := range keys.Entries {
		principals = append(principals, entry.Principal.String())
		hasKeyType[entry.Key.KeyType] = hasKeyType[entry.Key.KeyType] || entry.Principal.String() == principal
	}
	// The KDC encrypts its response with the first requested type that it supports.
	keyTypes := slices.DeleteFunc(slices.Clone(requestedKeyTypes), func(keyType int32) bool { return !hasKeyType[keyType] })
	if len(keyTypes) == 0 {
		slices.Sort(principals)
		return nil, fmt.Errorf("the keytab %s has no AES or RC4 key for %s; its principals are %s", c.options.Keytab, principal, strings.Join(slices.Compact(principals), ", "))
	}
	configuration.LibDefaults.DefaultTktEnctypeIDs = keyTypes
	// Active Directory does not support the negotiation of FAST.
	session := client.NewWithKeytab(name, realm, keys, configuration, client.DisablePAFXFAST(true))
	if err := session.Login(); err != nil {
		return nil, describeKDCError(err, principal)
	}
	return session, nil
}
