package bulkload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/hfile"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

const currentTimestamp = 1000

// A fakeDestination records the loaded files, and injects the errors that cannot be triggered
// deterministically on a real server. server_test.go has the tests that use a real server.
type fakeDestination struct {
	sync.Mutex
	rootDir    string
	splits     []string
	beforeLoad func(files []File) error
	loaded     []string // the formatted cells of each file
}

func newFakeDestination(t testing.TB, splits ...string) *fakeDestination {
	destination := &fakeDestination{rootDir: filepath.Join(t.TempDir(), "a b%20"), splits: splits}
	staging := filepath.Join(destination.rootDir, "staging")
	if err := os.MkdirAll(staging, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if entries, err := os.ReadDir(staging); err != nil || len(entries) > 0 {
			t.Errorf("the staging directory contains %v (error %v), expected no entries", entries, err)
		}
	})
	return destination
}

func (d *fakeDestination) GetCurrentTimestamp(context.Context) int64 { return currentTimestamp }

func (d *fakeDestination) FindStorage(context.Context) (Storage, error) {
	return Storage{RootDir: "file:" + d.rootDir}, nil
}

func (d *fakeDestination) Describe(context.Context) (hbase.Description, error) {
	d.Lock()
	defer d.Unlock()
	description := hbase.Description{Families: []hbase.Family{hbase.NewFamily("f"), hbase.NewFamily("g")}}
	for _, stop := range append(slices.Clone(d.splits), "") {
		description.Regions = append(description.Regions, hbase.Region{Stop: []byte(stop)})
	}
	return description, nil
}

func (d *fakeDestination) LoadFiles(_ context.Context, row []byte, files []File) (bool, error) {
	d.Lock()
	defer d.Unlock()
	if d.beforeLoad != nil {
		if err := d.beforeLoad(files); err != nil {
			return false, err
		}
	}
	var contents []string
	for _, file := range files {
		data, err := os.ReadFile(strings.TrimPrefix(file.URI, "file://"))
		if err != nil {
			return false, err
		}
		text := file.Family
		for block, err := range hfile.ReadBlocks(bytes.NewReader(data)) {
			if err != nil {
				return false, err
			}
			for cell := range block.IterateCells() {
				if slices.ContainsFunc(d.splits, func(split string) bool { return string(row) < split && split <= string(cell.GetRow()) }) {
					return false, nil
				}
				text += fmt.Sprintf(" %s@%d=%s", cell.GetRow(), cell.GetTimestamp(), cell.GetValue())
			}
		}
		contents = append(contents, text)
	}
	d.loaded = append(d.loaded, contents...)
	return true, nil
}

func (d *fakeDestination) assertLoadedFiles(t *testing.T, expected ...string) {
	t.Helper()
	slices.Sort(d.loaded)
	if diff := cmp.Diff(expected, d.loaded); diff != "" {
		t.Error(diff)
	}
}

func newPutCell(row, family string, timestamp int64, value string) hbase.Block {
	return hbase.Block(nil).AppendKeyValue([]byte(row), []byte(family), nil, timestamp, hbase.TypePut, []byte(value))
}

func iterateBlocks(blocks ...hbase.Block) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		for _, block := range blocks {
			if !yield(block, nil) {
				return
			}
		}
	}
}

func mustLoad(t *testing.T, destination *fakeDestination, blocks ...hbase.Block) {
	t.Helper()
	if err := Load(t.Context(), destination, iterateBlocks(blocks...)); err != nil {
		t.Fatal(err)
	}
}

func TestLoadWritesOneFilePerRegionAndFamily(t *testing.T) {
	destination := newFakeDestination(t, "b", "c", "x")
	mustLoad(t, destination, newPutCell("z", "f", 1, "1"), newPutCell("b", "g", 1, "2"), newPutCell("a", "f", 1, "3"), newPutCell("bb", "f", 1, "4"), newPutCell("b", "f", 1, "5"))
	destination.assertLoadedFiles(t, "f a@1=3", "f b@1=5 bb@1=4", "f z@1=1", "g b@1=2")
}

func TestLoadAssignsTimestampsAndKeepsLastDuplicate(t *testing.T) {
	destination := newFakeDestination(t)
	later := newPutCell("a", "f", hbase.LatestTimestamp, "later")
	mustLoad(t, destination, newPutCell("a", "f", hbase.LatestTimestamp, "earlier"), later, newPutCell("a", "f", currentTimestamp+1, "future"), newPutCell("a", "f", 0, "past"))
	destination.assertLoadedFiles(t, "f a@1001=future a@1000=later a@0=past")
	if cell, _ := later.SplitFirstCell(); cell.GetTimestamp() != hbase.LatestTimestamp {
		t.Error("Load modified its input block")
	}
}

func TestLoadRepartitionsAfterEachSplit(t *testing.T) {
	destination := newFakeDestination(t)
	pendingSplits := []string{"b", "c"}
	destination.beforeLoad = func([]File) error {
		if len(pendingSplits) > 0 {
			destination.splits, pendingSplits = append(destination.splits, pendingSplits[0]), pendingSplits[1:]
		}
		return nil
	}
	mustLoad(t, destination, newPutCell("a", "f", 1, "1"), newPutCell("b", "f", 1, "2"), newPutCell("c", "f", 1, "3"), newPutCell("c", "g", 1, "4"))
	destination.assertLoadedFiles(t, "f a@1=1", "f b@1=2", "f c@1=3", "g c@1=4")
}

func TestEmptyLoadSubmitsNoFiles(t *testing.T) {
	destination := newFakeDestination(t)
	mustLoad(t, destination, nil)
	destination.assertLoadedFiles(t)
}

func TestLoadRejectsUnknownFamilyAndNegativeTimestamp(t *testing.T) {
	for class, invalidCell := range map[string]hbase.Block{hbase.NoSuchFamily: newPutCell("z", "h", 1, ""), hbase.IllegalArgument: newPutCell("z", "f", -1, "")} {
		destination := newFakeDestination(t, "m")
		err := Load(t.Context(), destination, iterateBlocks(append(newPutCell("a", "f", 1, ""), invalidCell...)))
		if requestError, ok := errors.AsType[*hbase.RequestError](err); !ok || requestError.Class != class {
			t.Errorf("error %v, expected class %s", err, class)
		}
		destination.assertLoadedFiles(t)
	}
}

func TestLoadRemovesStagedFilesAfterError(t *testing.T) {
	injectedErr := errors.New("injected error")
	for name, loadWithError := range map[string]func(*fakeDestination) error{
		"input error": func(destination *fakeDestination) error {
			return Load(t.Context(), destination, func(yield func(hbase.Block, error) bool) {
				_ = yield(newPutCell("a", "f", 1, ""), nil) && yield(nil, injectedErr)
			})
		},
		"server error": func(destination *fakeDestination) error {
			destination.beforeLoad = func([]File) error { return injectedErr }
			return Load(t.Context(), destination, iterateBlocks(newPutCell("a", "f", 1, ""), newPutCell("z", "f", 1, "")))
		},
		"cancellation before the files are written": func(destination *fakeDestination) error {
			ctx, cancel := context.WithCancelCause(t.Context())
			return Load(ctx, destination, func(yield func(hbase.Block, error) bool) {
				yield(newPutCell("a", "f", 1, ""), nil)
				cancel(injectedErr)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			destination := newFakeDestination(t, "m")
			if err := loadWithError(destination); !errors.Is(err, injectedErr) {
				t.Errorf("error %v, expected %v", err, injectedErr)
			}
			destination.assertLoadedFiles(t)
		})
	}
}

func TestStagedFilesAreWritableButNotListableByOtherUsers(t *testing.T) {
	destination := newFakeDestination(t)
	var modes []fs.FileMode
	destination.beforeLoad = func(files []File) error {
		for name := strings.TrimPrefix(files[0].URI, "file://"); filepath.Base(name) != "staging"; name = filepath.Dir(name) {
			info, err := os.Stat(name)
			if err != nil {
				return err
			}
			modes = append(modes, info.Mode().Perm())
		}
		return nil
	}
	mustLoad(t, destination, newPutCell("a", "f", 1, ""))
	if expected := []fs.FileMode{0o666, 0o777, 0o711}; !slices.Equal(modes, expected) {
		t.Errorf("the file and its directories have the modes %v, expected %v", modes, expected)
	}
}

func TestUnsupportedStorageIsNamedInError(t *testing.T) {
	for expected, storage := range map[string]Storage{
		"data in s3a://bucket/hbase":               {RootDir: "s3a://bucket/hbase"},
		"the local file system of another machine": {RootDir: "file://" + filepath.Join(t.TempDir(), "missing")},
		"Kerberos": {RootDir: "hdfs://127.0.0.1:1/hbase", Site: map[string]string{"hadoop.security.authentication": "kerberos"}},
	} {
		_, err := openStagingArea(t.Context(), storage)
		if _, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected an UnsupportedError that contains %q", err, expected)
		}
	}
}

func TestStagingVariableOverridesDirectory(t *testing.T) {
	missingDirectory := filepath.Join(t.TempDir(), "missing")
	t.Setenv(stagingVariable, missingDirectory)
	errtest.AssertErrorContains(t, Load(t.Context(), newFakeDestination(t), iterateBlocks()), missingDirectory)
}

func TestResolveNameNodes(t *testing.T) {
	conf := map[string]string{
		"fs.defaultFS": "hdfs://default:9000", "dfs.nameservices": "pair", "dfs.ha.namenodes.pair": "a,b",
		"dfs.namenode.rpc-address.pair.a": "one:1", "dfs.namenode.rpc-address.pair.b": "two:2",
	}
	for authority, expected := range map[string]string{"": "default:9000", "pair": "one:1 two:2", "host": "host:8020", "host:1": "host:1"} {
		if actual := strings.Join(resolveNameNodes(authority, conf), " "); actual != expected {
			t.Errorf("hdfs://%s resolves to %s, expected %s", authority, actual, expected)
		}
	}
}

func TestHadoopConfMergesDirectories(t *testing.T) {
	confDir, hadoopDirectory := t.TempDir(), t.TempDir()
	t.Setenv("HADOOP_CONF_DIR", hadoopDirectory)
	for path, properties := range map[string]siteconfig.Properties{
		filepath.Join(confDir, "core-site.xml"):         {"first": "one"},
		filepath.Join(hadoopDirectory, "core-site.xml"): {"first": "hidden"},
		filepath.Join(hadoopDirectory, "hdfs-site.xml"): {"dfs.nameservices": "pair", "dfs.ha.namenodes.pair": "a,b", "dfs.namenode.rpc-address.pair.a": "${first}:1"},
		filepath.Join(confDir, siteconfig.FileName):     {"dfs.namenode.rpc-address.pair.b": "two:2"},
	} {
		content, err := properties.EncodeXML()
		if err := errors.Join(err, os.WriteFile(path, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	site, err := siteconfig.ReadClientFiles(siteconfig.ResolveSiteFile(confDir))
	if err != nil {
		t.Fatal(err)
	}
	conf, err := loadHadoopConf(site)
	if actual := strings.Join(resolveNameNodes("pair", conf), " "); actual != "one:1 two:2" || err != nil {
		t.Errorf("hdfs://pair resolves to %q, %v; expected one:1 two:2", actual, err)
	}
}

// generateMillionRows returns rows in random order, in the format of HBase's PerformanceEvaluation: a
// 26-digit key and one 100-byte cell.
func generateMillionRows() (blocks []hbase.Block) {
	value := make([]byte, 100)
	for chunk := range slices.Chunk(rand.Perm(1_000_000), 2000) {
		var block hbase.Block
		for _, i := range chunk {
			block = block.AppendKeyValue(fmt.Appendf(nil, "%026d", i), []byte("f"), []byte("0"), hbase.LatestTimestamp, hbase.TypePut, value)
		}
		blocks = append(blocks, slices.Clone(block))
	}
	return blocks
}

type discardingDestination struct{ *fakeDestination }

func (discardingDestination) LoadFiles(context.Context, []byte, []File) (bool, error) {
	return true, nil
}

func BenchmarkSortAndWriteMillionRows(b *testing.B) {
	blocks, destination := generateMillionRows(), discardingDestination{newFakeDestination(b)}
	for b.Loop() {
		if err := Load(b.Context(), destination, iterateBlocks(blocks...)); err != nil {
			b.Fatal(err)
		}
	}
}
