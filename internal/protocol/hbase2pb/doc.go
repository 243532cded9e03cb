// Package hbase2pb contains the generated HBase 2 messages that gohbase's pb package lacks.
// Only `go generate` requires protoc.
package hbase2pb

//go:generate sh generate.sh
