package thrift_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func TestDescribeOmitsRegionReplicas(t *testing.T) {
	options := rpc.PoolOptions{Dial: rpc.DialTCP, Authenticator: rpc.NewSimpleAuthenticator(), Timeout: time.Minute}
	admin := requireValue(cluster.Connect(t.Context(), []string{hbasetest.GetSharedServer(t).ZK}, "/hbase", options))(t)
	t.Cleanup(admin.Close)
	descriptor := protocol.TableDescriptor{
		Name:       hbase.ParseTableName("replicas_" + generateID()),
		Families:   newSchema("", hbase.Existing).Families,
		Attributes: map[string]string{"REGION_REPLICATION": "2"},
	}
	requireNoError(t, admin.CreateTable(t.Context(), descriptor, [][]byte{[]byte("m")}))
	t.Cleanup(func() { requireNoError(t, admin.DropTable(context.Background(), descriptor.Name)) })

	table := openTable(t, openGatewaySession(t, thriftconfig.Options{}), descriptor.Name.String(), hbase.Existing)
	const expected = `[{"" "m"} {"m" ""}]`
	if actual := fmt.Sprintf("%q", requireValue(table.Describe(t.Context()))(t).Regions); actual != expected {
		t.Errorf("regions %s, expected %s", actual, expected)
	}
}
