# Edits the gofmt-formatted output of the Thrift compiler, which has no options for this.

# Nothing compares messages.
/^func (p \*[A-Za-z]*) Equals(/,/^}/d

# The processors would start a goroutine and a ticker for every call, to poll the connection.
/^	tickerCancel := func() {}$/,/^	}/d
/^	*tickerCancel()$/d

# The processors would ignore the default values of arguments.
s/^	args := \(Gateway[A-Za-z]*Args\){}$/	args := New\1()/
