#!/bin/sh
# Generates a .pb.go file from each .proto file. They import gohbase's .proto files.
set -eu

gohbase_directory=$(go list -m -f '{{.Dir}}' github.com/tsuna/gohbase)/pb
options=module=$(go list .)
for file in "$gohbase_directory"/*.proto; do
  options="$options,M${file##*/}=github.com/tsuna/gohbase/pb"
done

protoc --plugin=protoc-gen-go="$(go tool -n protoc-gen-go)" --go_out=. --go_opt="$options" \
  --proto_path=hbrun=. --proto_path="$gohbase_directory" hbrun/hbase2.proto hbrun/master.proto hbrun/regionserver.proto
