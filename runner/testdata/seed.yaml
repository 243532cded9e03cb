description: Writes random values from a load, a loop and a workload, and exports the table.
vars: {directory: ., tag: '${letters(4)}'}
tables:
  t: {families: [f], rowkey: '${k}', cells: {f:v: '${v}'}}
data:
  records:
    repeat: 3000
    fields: {k: '${digits(4)}', v: '${tag} ${fake("email")} ${normal(0, 1)} ${zipf(100)}'}
    unique: [k]
steps:
  - load: {table: t, from: records}
  - repeat: 50
    workers: 4
    put: {table: t, row: 'w${i}', cells: {f:v: '${randBytes(8)}'}}
  - workload:
      operations: 100
      workers: 4
      mix:
        a: {put: {table: t, row: 'a${seq}', cells: {f:v: '${pick(records).k}'}}}
        b: {weight: 3, increment: {table: t, row: 'b${randInt(0, 9)}', cells: {f:v: '${randInt(1, 99)}'}}}
  - export: {from: {scan: {table: t}}, file: '${directory}/rows.jsonl'}
    expect: {that: result.count > 3050}
