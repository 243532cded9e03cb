ops:
  same: {args: [x], steps: [{let: {y: '${x}'}}], return: ['${y}']}
  unused: {steps: [{exec: {command: [echo], env: {A: b}, timeout: 1s}, as: ran}]}
steps:
  - name: step ${i}
    for: {x: [1]}
    repeat: 2
    workers: 2
    if: i < 9
    call: {op: same, with: {x: '${x}'}}
    as: calls
    expect: {values: [1]}
  - workload: {operations: 2, workers: 2, rate: 100000, warmup: 0s, mix: {a: {weight: 2, assert: done("a") <= seq + len(calls)}}}
    expect: {that: result.ops.a.count == 2 && result.throughput > 0}
