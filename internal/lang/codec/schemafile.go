package codec

import (
	"fmt"
	"unicode/utf8"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

func readSchemaFile(path string) ([]byte, error) {
	text, err := spec.ReadTextFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, nil
}

func newUnknownNameError(owner, kind, name string, names []string) error {
	return fmt.Errorf("%s has no %s %q: %s", owner, kind, name, suggest.FormatHintOr(name, names, fmt.Sprintf("it has %.200s", fmt.Sprint(names))))
}

func convertToUTF8(v value.Value) (string, error) {
	text, err := v.ToText()
	if err == nil && !utf8.ValidString(text) {
		err = v.NewTypeError("UTF-8 text")
	}
	return text, err
}
