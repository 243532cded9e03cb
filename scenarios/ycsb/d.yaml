name: ycsb-d
description: YCSB workload D, read latest. 95% reads, mostly of new records, and 5% inserts.
tags: [ycsb]
include: [core.yaml]

steps:
  - load: {table: usertable, from: loaded}
  - name: Plan the inserts before the timed workload
    assert: last(possible).n == records + operations - 1
  - workload:
      operations: ${operations}
      workers: ${workers}
      mix:
        read:
          weight: 95
          call: {op: read_unchanged, with: {n: '${latest(records + done("insert"))}'}}
        insert:
          weight: 5
          put: {table: usertable, record: '${possible[records + seq]}'}
    as: measured
  - name: No insert was lost
    call: {op: verify_inserts, with: {count: '${measured.ops.insert.runs}'}}
