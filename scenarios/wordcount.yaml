name: wordcount
description: Word counts, into HBase by puts and by bulk load, and out again to a file.
tags: [model]
vars: {lines: 2000, vocabulary: 500}

tables:
  by_puts: &counts
    families: [info]
    rowkey: ${word}
    cells:
      info:count: ${i32(count)}
  by_bulk: *counts

data:
  words:
    file: data/text.txt
    for: {word: tokens(line)}
    group: [word]
    aggregate: {count: count()}
  corpus:
    repeat: ${lines}
    for: {n: 1..10}
    fields:
      word: w${zipf(vocabulary)}
    group: [word]
    aggregate: {count: count()}
  read_out:
    file: ${run.dir}/counts.txt

steps:
  - name: Count the words of a text
    load: {table: by_puts, from: words}
  - name: A count is a 4-byte int
    scan: {table: by_puts, start: r, stop: t}
    expect:
      rows:
        rows: {info:count: \x00\x00\x00\x01}
        sort: {info:count: \x00\x00\x00\x03}

  # A Thrift gateway has no bulk load, and gets the same rows by puts.
  - name: Bulk load a file without a header
    load:
      table: by_bulk
      bulk: ${supports("bulk load")}
      from: {file: data/counts.tsv, header: [word, count], types: {count: int}}
  - scan: {table: by_bulk}
    expect:
      rows:
        family: {info:count: \x00\x00\x00\x02}
        region: {info:count: '\x00\x00\x01,'}
        row: {info:count: \x00\x01\x11p}

  - name: Export the table, one line for each row
    export:
      file: ${run.dir}/counts.txt
      from:
        scan: {table: by_bulk}
        select: ${row}\x09${join(map(values(cells), fromI32(#)), "|")}
  - name: The file has each key, a tab and the values
    assert: map(read_out, .line) == ["family\t2", "region\t300", "row\t70000"]

  - load: {table: by_puts, from: corpus}
  - export: {from: corpus, file: '${run.dir}/corpus.tsv', header: false}
  - load:
      table: by_bulk
      bulk: ${supports("bulk load")}
      from: {file: '${run.dir}/corpus.tsv', header: [word, count], types: {count: int}}
  - name: Puts and bulk load give the same rows
    for: {table: [by_puts, by_bulk]}
    scan: {table: '${table}', prefix: w}
    expect:
      records: corpus
