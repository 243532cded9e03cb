package target

import (
	"errors"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
)

// CreateWithCodecCheck calls createTable, and returns an UnsupportedError if the server cannot load a
// compression codec of schema.
func CreateWithCodecCheck(schema hbase.Schema, createTable func() error) error {
	err := createTable()
	needsCodec := slices.ContainsFunc(schema.Families, func(f hbase.Family) bool {
		return f.Compression != "NONE" || f.Config["COMPRESSION_COMPACT"] != ""
	})
	if _, isRejected := errors.AsType[*hbase.RequestError](err); !isRejected || !needsCodec || !strings.Contains(err.Error(), "sanity") {
		return err
	}
	// The first failure of a codec is an arbitrary exception. Only the later ones name the codec.
	if err = createTable(); err == nil {
		return nil
	}
	_, rest, _ := strings.Cut(err.Error(), "Compression algorithm '")
	if codec, _, isMissing := strings.Cut(rest, "' previously failed test"); isMissing {
		return &hbase.UnsupportedError{Target: "this HBase", Feature: "the compression " + strings.ToUpper(codec), Hint: "install the codec on the servers, or use GZ"}
	}
	return err
}
