name: java-wordcount
description: Runs the MapReduce jobs that count words, bulk load counts and export a table.
vars: {classpath: 'target/classes:target/lib/*'}

tables:
  by_puts: &counts
    families: [info]
    splits: [w2, w5]
    rowkey: ${word}
    cells:
      info:count: ${i32(count)}
  by_bulk: *counts

data:
  text:
    repeat: 500
    select: ${join(map(1..10, "w" + string(zipf(200))), " ")}
  counts:
    from: text
    for: {word: tokens(value)}
    group: [word]
    aggregate: {count: count()}

steps:
  - export: {from: text, file: '${run.dir}/text.txt'}
  - exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.mapreduce.WordCountJob, '${run.dir}/text.txt', '${table("by_puts")}']
  - name: TableOutputFormat writes each word's count
    scan: {table: by_puts}
    expect: {records: counts}

  - export: {from: counts, file: '${run.dir}/counts.tsv', header: false}
  - exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.mapreduce.BulkLoadJob, '${run.dir}/counts.tsv', '${run.dir}/hfiles', '${table("by_bulk")}']
  - name: The bulk load writes the same rows, to three regions
    scan: {table: by_bulk}
    expect: {records: counts}

  - exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.mapreduce.ExportJob, '${table("by_bulk")}', '${run.dir}/export']
  - name: The exported file has each key, a tab and the value
    exec: {command: [cat, '${run.dir}/export/part-r-00000'], output: lines}
    expect:
      values: {from: counts, order: [word], select: '${word}\x09${count}'}
