package target

import "errors"

// ErrDescriptorDenied is wrapped by the error of Table.Describe if the user may access the rows of an
// existing table, but not its descriptor. The table remains usable.
var ErrDescriptorDenied = errors.New("the user has no permission to read the table descriptor")
