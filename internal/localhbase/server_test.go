package localhbase

import (
	"os"
	"testing"
)

// Different hbrun versions share a server through server.json, so its format must not change.
func TestServerRecordFormatIsStable(t *testing.T) {
	const expected = `{
  "id": "ID",
  "zk": "127.0.0.1:1",
  "region_server": "127.0.0.1:2",
  "root_dir": "file:///data",
  "processes": [
    {
      "name": "master",
      "pid": 3
    },
    {
      "name": "thrift1",
      "pid": 4,
      "address": "127.0.0.1:5"
    }
  ],
  "ready": true,
  "kept": true
}`
	dir := t.TempDir()
	if err := writeFiles(dir, map[string][]byte{"server.json": []byte(expected)}); err != nil {
		t.Fatal(err)
	}
	server, err := loadRecord(dir)
	if err != nil {
		t.Fatal(err)
	}
	if err := server.saveRecord(); err != nil {
		t.Fatal(err)
	}
	if actual, err := os.ReadFile(server.getRecordPath()); err != nil || string(actual) != expected {
		t.Errorf("actual record %s, error %v; expected %s", actual, err, expected)
	}
}
