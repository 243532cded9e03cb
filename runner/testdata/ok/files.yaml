description: Exported records are read imported unchanged, and a file is reread after it may have changed.
data:
  edge_cases:
    - {text: \x00\xFF\xFE, n: 1}
    - {text: 'a,b;"c"\x09d\x0D\x0Ae', n: -9223372036854775808}
    - {text: '$${n} \x5Cx41', n: 3}
    - {text: =1+1, n: 4}
    - {text: ' 日本語 ', n: '${nil}'}
  note: {file: '${run.dir}/note.txt', select: '${line}'}
steps:
  - for: {format: [csv, tsv, jsonl]}
    steps:
      - export: {from: edge_cases, file: '${run.dir}/new/directory/out.${format}'}
        expect: {count: 5}
      - {for: {imported: {file: '${run.dir}/new/directory/out.${format}', types: {n: int}}}, call: {op: identity, with: {v: '${imported}'}}, as: read}
      - assert: map(read, .value) == edge_cases
  - for: {lines: [[one, two], [], [three]]}
    steps:
      - export: {from: lines, file: '${run.dir}/note.txt'}
      - assert: note == lines
ops:
  identity: {args: [v], steps: [{let: {copy: '${v}'}}], return: '${copy}'}
