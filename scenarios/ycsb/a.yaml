name: ycsb-a
description: YCSB workload A, update heavy. Half reads and half updates, of popular records.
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
          weight: 50
          call: {op: read, with: {n: '${popular()}', settled: '${done("update")}'}}
        update:
          weight: 50
          put: {table: usertable, record: '${updates[seq]}'}
    as: measured
  - name: No update was lost
    call: {op: verify_updates, with: {count: '${measured.ops.update.runs}'}}
