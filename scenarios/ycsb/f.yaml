name: ycsb-f
description: YCSB workload F. Half reads and half read-modify-writes, of popular records.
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
          call: {op: read, with: {n: '${popular()}', settled: '${done("modify")}'}}
        modify:
          weight: 50
          steps:
            - call: {op: read, with: {n: '${updates[seq].n}', settled: '${done("modify")}'}}
            - put: {table: usertable, record: '${updates[seq]}'}
    as: measured
  - name: No update was lost
    call: {op: verify_updates, with: {count: '${measured.ops.modify.runs}'}}
