package urloption

import (
	"fmt"
	"net/url"
	"strings"
)

// CutConfPath removes the conf option from options, which are "name=value" strings. Its value is the
// path of an hbase-site.xml or of its directory. path is "" if options do not set it.
func CutConfPath(options []string) (path string, otherOptions []string, err error) {
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if name != "conf" {
			otherOptions = append(otherOptions, option)
			continue
		}
		if path != "" {
			return "", nil, fmt.Errorf("option conf is set twice, to %q and to %q", path, value)
		}
		path, err = url.PathUnescape(value)
		if err != nil || path == "" {
			return "", nil, fmt.Errorf("option conf is %q, expected a percent-encoded path, such as conf=/etc/hbase/conf", value)
		}
	}
	return path, otherOptions, nil
}

// FormatConfPath is the inverse of CutConfPath.
func FormatConfPath(path string) string {
	return "conf=" + strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), "&", "%26")
}
