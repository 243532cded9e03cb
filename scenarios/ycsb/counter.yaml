name: counter
description: Workers concurrently increment popular counters, and no increment may be lost or applied twice.
tags: [ycsb]
vars: {counters: 20, operations: 500, workers: 8}

tables:
  hits:
    families: [c]
    rowkey: page${page}
    cells:
      c:total: ${i64(total)}

data:
  visits:
    repeat: ${operations}
    fields:
      page: ${zipf(counters)}

steps:
  - workload:
      operations: ${operations}
      workers: ${workers}
      mix:
        increment:
          increment: {table: hits, row: {page: '${visits[seq].page}'}, cells: {c:total: 1}}
  - name: Each counter equals its visits
    scan: {table: hits}
    expect:
      records: {from: visits, group: [page], aggregate: {total: count()}}
