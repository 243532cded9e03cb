package protocol

import "github.com/hbrun/hbrun/internal/hbase"

// IsTransient reports whether the exception describes a state of the cluster, and not the request.
func (e *Exception) IsTransient() bool { return hbase.IsTransientClass(e.Class) }
