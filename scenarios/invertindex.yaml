name: invertindex
description: An index from keyword to pages, built by scanning the table of pages.
tags: [model]
vars: {pages: 2000, keywords: 50}

tables:
  source:
    families: [page]
    rowkey: ${url}
    cells:
      page:key: ${key}
      page:rank: '${rank == nil ? nil : f64(rank)}'
      page:c: ${c}
  invertindex:
    families: [page]
    rowkey: ${trim(key)}
    cells:
      page:${url}: ${float(rank)}##${c ?? ""}

data:
  demo:
    - {url: 'http://a.com/1', key: HBase, rank: 0.85, c: 3}
    - {url: 'http://a.com/2', key: ' HBase ', rank: 1}
    - {url: 'http://b.com/1', key: Hadoop, rank: 0.0001, c: 7}
    - {url: 'http://b.com/blank', key: '  ', rank: 0.5, c: 1}
    - {url: 'http://b.com/unranked', key: Hadoop, c: 2}
  crawl:
    repeat: ${pages}
    fields:
      url: http://${fake("domainname")}/${i}
      key: '${pick(["", " ", ""])}${randInt(0, 19) == 0 ? "" : "word" + string(zipf(keywords))}'
      rank: '${randInt(0, 9) == 0 ? nil : randFloat(0, 10)}'
      c: '${randInt(0, 2) == 0 ? nil : randInt(1, 99)}'
  # What the MapReduce job reads. It has only the stored bytes.
  stored:
    scan: {table: source}
    where: trim(cells["page:key"] ?? "") != "" && cells["page:rank"] != nil
    select:
      url: ${row}
      key: ${cells["page:key"]}
      rank: ${fromF64(cells["page:rank"])}
      c: ${cells["page:c"]}

steps:
  - load: {table: source, from: demo}
  - name: A rank is an 8-byte double
    get: {table: source, row: 'http://a.com/1', columns: [page:rank]}
    expect:
      value: ?\xEB333333
  - load: {table: invertindex, from: stored}
  - name: Pages without a keyword or a rank are excluded
    scan: {table: invertindex}
    expect:
      rows:
        HBase:
          page:http://a.com/1: 0.85##3
          page:http://a.com/2: 1.0##
        Hadoop:
          page:http://b.com/1: 1.0E-4##7

  - load: {table: source, from: crawl}
  - load: {table: invertindex, from: stored}
  - name: The index agrees with the records
    scan: {table: invertindex}
    expect:
      records:
        from: concat(demo, crawl)
        where: trim(key) != "" && rank != nil
