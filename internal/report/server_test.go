package report

import (
	"io"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/result"
)

func TestEveryReportIdentifiesServer(t *testing.T) {
	run := &result.Run{Target: "conf", ServerAddress: "zk1:2181/hbase", ServerVersion: "2.5.13", Scenarios: []*result.Scenario{{Name: "a"}}}
	for format, write := range map[string]func(io.Writer, *result.Run) error{"HTML": WriteHTML, "JSON": WriteJSON, "JUnit": WriteJUnit} {
		var actual strings.Builder
		if err := write(&actual, run); err != nil || !strings.Contains(actual.String(), run.ServerAddress) || !strings.Contains(actual.String(), run.ServerVersion) {
			t.Errorf("%s: %v; expected the address and the version in\n%s", format, err, &actual)
		}
	}
	for targetName, expected := range map[string]string{
		"conf":                "1 scenario on conf, HBase 2.5.13 at zk1:2181/hbase",
		"zk://zk1:2181/hbase": "1 scenario on zk://zk1:2181/hbase, HBase 2.5.13",
	} {
		run.Target = targetName
		if actual := formatRunTitle(run); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}
