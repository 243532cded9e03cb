name: ycsb-e
description: YCSB workload E, short ranges. 95% scans of 1 to 100 rows, and 5% inserts.
tags: [ycsb]
include: [core.yaml]
vars: {operations: 40}

functions:
  number: {args: [value], return: '${int(slice(value, 2, indexOf(slice(value, 2), "/") + 2))}'}
  # A row after the known ones is an insert that was in progress.
  is_valid_row:
    args: [row, n, known, values, at]
    return: '${row == key(n) && (n < known || all(0..9, values[at + #] == content(n, #, 0)))}'

ops:
  scan:
    args: [start, length, known]
    steps:
      - scan: {table: usertable, start: '${start}', limit: '${length}'}
        expect:
          match: contains_up_to_limit
          records: {from: possible, where: row >= start && n < known, order: [row], limit: '${length}'}
          that:
            - 'result.count <= length && all(result.keys, #index == 0 ? # >= start : # > result.keys[#index - 1])'
            - >-
              len(result.values) == 10 * result.count &&
              all(result.keys, is_valid_row(#, number(result.values[10 * #index]), known, result.values, 10 * #index))

steps:
  - load: {table: usertable, from: loaded}
  - name: Index the records before the timed workload
    call: {op: scan, with: {start: user, length: 100, known: '${records}'}}
  - workload:
      operations: ${operations}
      workers: ${workers}
      mix:
        scan:
          weight: 95
          call:
            op: scan
            with: {start: '${key(popular())}', length: '${randInt(1, 100)}', known: '${records + done("insert")}'}
        insert:
          weight: 5
          put: {table: usertable, record: '${possible[records + seq]}'}
    as: measured
  - name: No insert was lost
    call: {op: verify_inserts, with: {count: '${measured.ops.insert.runs}'}}
