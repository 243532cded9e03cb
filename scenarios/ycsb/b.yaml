name: ycsb-b
description: YCSB workload B, read mostly. 95% reads and 5% updates, of popular records.
tags: [ycsb]
include: [core.yaml]

steps:
  - load: {table: usertable, from: loaded}
  - name: Plan the updates before the timed workload
    assert: len(successor) == operations
  - workload:
      operations: ${operations}
      workers: ${workers}
      mix:
        read:
          weight: 95
          call: {op: read, with: {n: '${popular()}', settled: '${done("update")}'}}
        update:
          weight: 5
          put: {table: usertable, record: '${updates[seq]}'}
    as: measured
  - name: No update was lost
    call: {op: verify_updates, with: {count: '${measured.ops.update.runs}'}}
