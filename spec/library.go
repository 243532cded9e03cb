package spec

import "sync"

// A Reader reads scenarios that share the syntax trees of the libraries they include, so that each library is parsed
// once. It does not notice that a library changes. Its zero value is ready, and it is safe for concurrent use.
type Reader struct {
	libraries sync.Map // path to func() *library
}

// A library is the result of parsing an included file, without its own includes. It must not be modified.
type library struct {
	scenario    *Scenario
	diagnostics Diagnostics
	readErr     error
}

func (r *Reader) readLibrary(path string) *library {
	parse, _ := r.libraries.LoadOrStore(path, sync.OnceValue(func() *library {
		data, err := readFileWithLimit(path)
		parsed := &library{readErr: err}
		if err == nil {
			parsed.scenario = parseFile(path, data, &parsed.diagnostics)
		}
		return parsed
	}))
	return parse.(func() *library)()
}
