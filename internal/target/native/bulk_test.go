package native

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/user"
	"path"
	"sync"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/bulkload"
)

func TestBulkLoad(t *testing.T) { testBulkLoad(t, getSharedConfig(t)) }

// An observedDestination calls onFirstFile before it submits any file.
type observedDestination struct {
	bulkDestination
	once        *sync.Once
	onFirstFile func(bulkload.File)
}

func (d observedDestination) LoadFiles(ctx context.Context, row []byte, files []bulkload.File) (bool, error) {
	d.once.Do(func() { d.onFirstFile(files[0]) })
	return d.bulkDestination.LoadFiles(ctx, row, files)
}

// hasStagingDirectory reports whether the outer staging directory of file exists.
func hasStagingDirectory(t *testing.T, file bulkload.File) bool {
	uri, err := url.Parse(file.URI)
	requireNoError(t, err)
	stat := os.Stat
	if uri.Scheme == "hdfs" {
		currentUser, err := user.Current()
		requireNoError(t, err)
		client, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{uri.Host}, User: currentUser.Username})
		requireNoError(t, err)
		defer func() { requireNoError(t, client.Close()) }()
		stat = client.Stat
	}
	_, err = stat(path.Dir(path.Dir(uri.Path)))
	if !errors.Is(err, os.ErrNotExist) {
		requireNoError(t, err)
	}
	return err == nil
}

func testBulkLoad(t *testing.T, config Config) {
	rows := rowSequence{rowCount: 20_000, valueSize: 96}
	t.Run("rows replace earlier versions and persist after a major compaction", func(t *testing.T) {
		testTable := createTable(t, config, "00005000")
		mustMutate(t, testTable, newMutation(hbase.Put, "00000007", "", "earlier"))
		requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), target.LoadOptions{Bulk: true}))
		rows.verifyByGets(t, testTable)
		requireNoError(t, errors.Join(testTable.Flush(t.Context()), testTable.Compact(t.Context())))
		rows.verifyByScan(t, testTable, false, nil)
		mustMutate(t, testTable, newMutation(hbase.Put, "00000007", "", "later"))
		assertEqual(t, formatCells(mustGet(t, testTable, "00000007", defaultQuery)), "00000007/=later")
	})
	t.Run("a concurrent split loses no row and leaves no staged file", func(t *testing.T) {
		testTable := createTable(t, config)
		var staged bulkload.File
		destination := observedDestination{bulkDestination{testTable}, new(sync.Once), func(file bulkload.File) {
			staged = file
			assertEqual(t, hasStagingDirectory(t, staged), true)
			splitRegion(t, testTable, rows.formatKey(777))
		}}
		requireNoError(t, bulkload.Load(t.Context(), destination, rows.generateBlocks(nil)))
		assertEqual(t, hasStagingDirectory(t, staged), false)
		rows.verifyByScan(t, testTable, false, nil)
		assertEqual(t, len(listRegions(t, testTable)), 2)
	})
}
