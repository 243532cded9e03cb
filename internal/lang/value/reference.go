package value

// A Reference identifies a value by its representation, without retaining its memory. Values that exist at the same
// time and have equal references are identical.
type Reference struct {
	kind    Kind
	aux     int32
	number  int64
	address uintptr
}

// GetReference returns the reference of v in constant time.
func (v Value) GetReference() Reference { return Reference{v.kind, v.aux, v.number, uintptr(v.data)} }
