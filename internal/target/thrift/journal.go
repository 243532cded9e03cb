package thrift

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/hbrun/hbrun/internal/support/atomicfile"
	"github.com/hbrun/hbrun/internal/target"
)

const recordExtension = ".json"

// A journal lets "hbrun clean" find the resources of a finished run, because a gateway offers no
// lease that shows whether a run is active. A session records each private table and namespace in
// a local file before creating it, and holds a file lock until it closes.
type journal struct {
	runID string
	lock  *flock.Flock

	mu         sync.Mutex
	recordPath string // empty if the journal is closed or could not be created
	record     runRecord
}

// A runRecord is the content of a journal file. Files from earlier releases have only the first four fields.
type runRecord struct {
	Gateway   string   `json:"gateway"`
	Kept      bool     `json:"kept"`
	Tables    []string `json:"tables"`
	Namespace string   `json:"namespace"`
	// CreationIDs maps table names to ownershipClaim.creationID.
	CreationIDs map[string]int64 `json:"creation_ids,omitempty"`
	// TagsFramedTables is false if the run created untagged tables through a framed Thrift 2 gateway.
	TagsFramedTables bool `json:"tags_framed_tables"`
}

func getJournalDirectory() (string, error) {
	cacheDirectory, err := os.UserCacheDir()
	return filepath.Join(cacheDirectory, "hbrun", "thrift-runs"), err
}

func newJournal(directory, runID string) *journal {
	basePath := filepath.Join(directory, runID)
	return &journal{runID: runID, recordPath: basePath + recordExtension, lock: flock.New(basePath + ".lock")}
}

// createJournal returns a journal that writes no file if the cache directory is unusable. The run
// then works, but "hbrun clean" cannot find its tables.
func createJournal(gatewayAddress string, options target.SessionOptions) *journal {
	directory, err := getJournalDirectory()
	j := newJournal(directory, options.ID)
	j.record = runRecord{Gateway: gatewayAddress, Kept: options.Keep, CreationIDs: map[string]int64{}, TagsFramedTables: true}
	if err == nil {
		err = os.MkdirAll(directory, 0o700)
	}
	isLocked := false
	if err == nil {
		isLocked, _ = j.lock.TryLock()
	}
	if !isLocked {
		j.recordPath = ""
	}
	return j
}

func (j *journal) updateRecord(update func(*runRecord)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	update(&j.record)
	if content, err := json.Marshal(j.record); err == nil && j.recordPath != "" {
		_ = atomicfile.WriteFileWithMode(j.recordPath, content, 0o600)
	}
}

func (j *journal) readRecord() error {
	content, err := os.ReadFile(j.recordPath)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, &j.record)
}

// closeJournal releases the lock, and deletes the record unless the run still has resources.
func (j *journal) closeJournal(hasResources bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.recordPath == "" {
		return
	}
	if !hasResources {
		_ = os.Remove(j.recordPath)
	}
	_ = j.lock.Unlock()
	_ = os.Remove(j.lock.Path())
	j.recordPath = ""
}
