// Package thrift2 contains the types and stubs of HBase's Thrift 2 service, generated from
// thrift2.thrift. The output is committed, so only "go generate" needs the Thrift compiler (0.17).
package thrift2

//go:generate thrift -nowarn --gen go:skip_remote -out .. thrift2.thrift
//go:generate rm GoUnusedProtection__.go thrift2-consts.go
//go:generate gofmt -w thrift2.go
//go:generate sed -i -f ../thrift1/trim.sed thrift2.go
//go:generate gofmt -w thrift2.go
