package thriftconfig

import (
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func TestParseURLInvertsFormatURL(t *testing.T) {
	for i, options := range append(ListOptions(), Options{HTTP: true}, Options{Version2: true, HTTP: true, TLS: true}, Options{Compact: true, QOP: "privacy"}) {
		expected := Endpoint{Address: "[::1]:9191", Options: options, Timeout: time.Duration(i) * 20 * time.Second, ConfPath: []string{"", "/a b/c&d+e%#?"}[i%2]}
		if actual, err := ParseURL(expected.FormatURL()); err != nil || actual != expected {
			t.Errorf("ParseURL(%q) returned %s, %v", expected.FormatURL(), actual.FormatURL(), err)
		}
	}
}

func TestParseURLUsesDefaultPort(t *testing.T) {
	if actual, err := ParseURL("thrift://host/"); actual != (Endpoint{Address: "host:9090"}) {
		t.Errorf("ParseURL returned %s, %v; expected thrift://host:9090", actual.FormatURL(), err)
	}
}

func TestParseURLRejectsInvalidURLs(t *testing.T) {
	for text, expected := range map[string]string{
		"thrift://":                                  "not of the form",
		"thrift://a:1,b:2":                           "not of the form",
		"thrift://a/hbase":                           "not of the form",
		"thrift://a:99999":                           "between 1 and 65535",
		"thrift://a?framed=true":                     "did you mean transport=framed?",
		"thrift://a?protocl=binary":                  "did you mean protocol=binary?",
		"thrift://a?timout=20s":                      "did you mean timeout=20s?",
		"thrift://a?timeout=0":                       "at least 1s",
		"thrift://a?patience=30s":                    "use timeout=30s",
		"thrift://a?sasl=privacy":                    "did you mean qop=privacy?",
		"thrift://a?https":                           "did you mean transport=https?",
		"thrift://a?qop=":                            "the options are",
		"thrift://a?conf=":                           "expected a percent-encoded path",
		"thrift://a?conf=a&conf=b":                   "set twice",
		"thrift://a?transport=http&protocol=compact": "always uses the binary protocol",
		"thrift://a?transport=framed&qop=privacy":    "only a gateway with transport=buffered",
		"thrift://a?color=turquoise":                 "the options are version=1,",
	} {
		_, err := ParseURL(text)
		errtest.AssertErrorContains(t, err, expected)
	}
}
