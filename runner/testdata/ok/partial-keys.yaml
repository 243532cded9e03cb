name: partial keys through fields
tables:
  nested:
    name: ns:renamed
    families: [d]
    splits: [{salt: 1, tenant: b}]
    config: {DURABILITY: async_wal, hbase.hstore.blockingStoreFiles: 50}
    fields:
      tail: ${region + "/" + padLeft(id, 3, "0")}
      body: t${tenant}|${tail}
      salt: ${floorMod(murmur3(body), 2)}
    rowkey: ${salt}${body}
    cells: {d:v: '${id}'}
  summed:
    families: [d]
    rowkey: ${a}|${a + b}
    cells: {d:v: 1}
data:
  orders: {for: {tenant: [a, ab, b], region: [eu, eun], id: 1..4}}
steps:
  - load: {table: nested, from: orders}
  - assert: table("nested") endsWith "ns.renamed"
  - describe: nested
    expect: {that: 'result.value.regions[1].start == "1tb|"'}
  - name: a prefix ends after the separator that follows its last field
    scan: {table: nested, each: {salt: 0..1}, merge_after: 1, prefix: {salt: '${salt}', tenant: a}}
    expect: {records: {from: orders, where: tenant == "a"}}
  - name: it continues through a second field and a concatenation
    scan: {table: nested, each: {salt: 0..1}, merge_after: 1, prefix: {salt: '${salt}', tenant: a, region: eu}}
    expect: {records: {from: orders, where: tenant == "a" && region == "eu"}}
  - name: bounds include or exclude all rows of a prefix
    scan:
      table: nested
      each: {salt: 0..1}
      merge_after: 1
      start: {salt: '${salt}', tenant: a, region: eu}
      include_start: false
      stop: {salt: '${salt}', tenant: b, region: eu}
      include_stop: true
    expect: {records: {from: orders, where: '[tenant, region] in [["a", "eun"], ["b", "eu"]]'}}
  - name: a key without any of a placeholder's fields ends before its literal text
    put: {table: nested, row: 0other, cells: {d:v: 1}}
  - scan: {table: nested, prefix: {salt: 0}, limit: 1}
    expect: {keys: [0other]}
  - name: a sum of numbers has no prefix
    load: {table: summed, from: [{a: 1, b: 1}, {a: 1, b: 9}, {a: 2, b: 1}]}
  - scan: {table: summed, prefix: {a: 1}}
    expect: {keys: [1|10, 1|2]}
