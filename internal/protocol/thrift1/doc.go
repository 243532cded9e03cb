// Package thrift1 contains the types and stubs of HBase's Thrift 1 service, generated from
// thrift1.thrift. The output is committed, so only "go generate" needs the Thrift compiler (0.17).
package thrift1

//go:generate thrift -nowarn --gen go:skip_remote -out .. thrift1.thrift
//go:generate rm GoUnusedProtection__.go thrift1-consts.go
//go:generate gofmt -w thrift1.go
//go:generate sed -i -f trim.sed thrift1.go
//go:generate gofmt -w thrift1.go
