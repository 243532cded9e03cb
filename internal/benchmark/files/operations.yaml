# The steps for each action and stage, which use the declarations of operation.yaml. n is the number
# of executions or rows. The key large overrides the section's n for the large input.
actions:
  put:
    steps:
      - {repeat: '${n}', put: {table: t, row: 'k${i}', cells: {f:v: x}}}
      - &all {scan: {table: t}, expect: {count: '${n}'}}
  delete:
    steps:
      - &load {load: {table: t, from: rows}}
      - {repeat: '${n}', delete: {table: t, row: 'k${i}'}}
      - &none {scan: {table: t}, expect: {count: 0}}
  increment:
    steps:
      - {repeat: '${n}', increment: {table: t, row: 'k${i}', cells: {f:v: 2}}, expect: {value: '${i64(2)}'}}
  append:
    steps:
      - {repeat: '${n}', append: {table: t, row: 'k${i}', cells: {f:v: x}}, expect: {value: x}}
  get:
    steps:
      - *load
      - {for: {r: rows}, get: {table: t, row: '${r.key}'}, expect: {value: '${r.i}'}}
  scan:
    large: &rows 50000
    steps: [*load, {scan: {table: t}, expect: {records: rows}}]
  load:
    large: *rows
    steps: [{load: {table: t, from: rows}, expect: {count: '${n}'}}]
  load, bulk:
    large: *rows
    steps: [{load: {table: t, from: rows, bulk: true}, expect: {count: '${n}'}}]
  call:
    large: *rows
    steps: [{repeat: '${n}', call: {op: twice, with: {x: '${i}'}}, expect: {value: '${i + i}'}}]
  let:
    large: *rows
    steps: [{repeat: '${n}', steps: [{let: {x: '${i}'}}]}, &some {assert: n > 0}]
  assert:
    large: *rows
    steps: [{repeat: '${n}', assert: i < n}]
  steps:
    large: *rows
    steps: [{repeat: '${n}', steps: [{assert: i < n}]}]
  flush:
    large: *rows
    steps: [*load, {flush: t}, *all]
  compact:
    large: *rows
    steps: [*load, {flush: t}, {compact: t}, *all]
  truncate:
    large: *rows
    steps: [*load, {truncate: t}, *none]
  mutate:
    steps:
      - {repeat: '${n}', mutate: {table: t, row: 'k${i}', changes: [{delete: {columns: [f:old]}}, {put: {cells: {f:v: x}}}]}}
      - *all
  alter:
    large: *rows
    steps: [*load, {alter: {table: t, families: {f: {versions: 2}, g: {}}}}, *all]
  split:
    large: *rows
    steps: [*load, {split: {table: t, row: k1}}, *all]
  move:
    large: *rows
    steps: [*load, {move: t}, *all]
  merge:
    large: *rows
    steps: [*load, {split: {table: t, row: k1}}, {merge: t}, *all]
  describe:
    large: *rows
    steps: [*load, {describe: t, expect: {that: 'result.value.regions[0].rows == n'}}]
  sleep:
    large: 100
    steps: [{repeat: '${n}', sleep: 1ms}, *some]
  export:
    large: *rows
    steps: [{export: {from: rows, file: '${run.dir}/rows.csv'}, expect: {count: '${n}'}}]
  exec:
    large: 100
    real: true
    steps: [{repeat: '${n}', exec: {command: [echo, '${i}']}, expect: {that: trim(result.stdout) == string(i)}}]
  workload:
    steps:
      - workload:
          operations: ${n}
          workers: 4
          mix: {put: {put: {table: t, row: 'k${seq}', cells: {f:v: x}}}}
      - *all

stages:
  from: {dataset: {from: rows}}
  file, CSV:
    steps: [{export: {from: rows, file: &csv '${run.dir}/rows.csv'}}]
    dataset: {file: *csv}
  file, JSON Lines:
    steps: [{export: {from: rows, file: &lines '${run.dir}/rows.jsonl'}}]
    dataset: {file: *lines}
  header:
    steps: [{export: {from: rows, file: *csv, header: false}}]
    dataset: {file: *csv, header: [i, key]}
  types:
    steps: [{export: {from: rows, file: *csv}}]
    dataset: {file: *csv, types: {i: int}}
  scan:
    steps: [*load]
    dataset: {scan: {table: t}}
  for: {dataset: {for: {x: 1..n}}}
  repeat: {dataset: {repeat: '${n}'}}
  fields: {dataset: {from: rows, fields: {x: '${key}/${i + 1}'}, where: x != ""}}
  where: {dataset: {repeat: '${2 * n}', where: i % 2 == 0}}
  unique: {dataset: {repeat: '${n}', fields: {x: '${randInt(1, 4 * n)}'}, unique: [x]}}
  group: {dataset: {from: rows, for: {copy: 1..2}, group: [key]}}
  aggregate:
    dataset: {from: rows, group: [key], aggregate: {a: count(), b: sum(i), c: min(i), d: max(i), e: list(i)}}
  order: {dataset: {from: rows, order: [key desc]}}
  limit: {dataset: {repeat: '${2 * n}', order: [i desc], limit: '${n}'}}
  select: {dataset: {from: rows, select: {x: '${key}'}}}

# A call of each function. TEXT, LIST and the other uppercase names are variable-size arguments.
functions:
  (no call): i
  abs: abs(i)
  all: 'all(LIST, # > 0)'
  any: 'any(LIST, # == 5)'
  avro: 'avro("operation.avsc", {id: i, name: TEXT})'
  bitand: bitand(i, 7)
  bitnand: bitnand(i, 7)
  bitnot: bitnot(i)
  bitor: bitor(i, 7)
  bitshl: bitshl(i, 7)
  bitshr: bitshr(i, 7)
  bitushr: bitushr(i, 7)
  bitxor: bitxor(i, 7)
  boolean: boolean(i > 5)
  ceil: ceil(i + 0.5)
  concat: concat(LIST, LIST)
  count: 'count(LIST, # == 5)'
  crc32: crc32(TEXT)
  date: date(string(2000 + i % 100) + "-03-01")
  decimal: decimal(i)
  digits: digits(len(TEXT))
  div: div(i, 7)
  duration: duration(string(i) + "s")
  f32: f32(i)
  f64: f64(i)
  fake: fake("email")
  filter: 'filter(LIST, # == 5)'
  find: 'find(LIST, # == 5)'
  findIndex: 'findIndex(LIST, # == 5)'
  findLast: 'findLast(LIST, # == 5)'
  findLastIndex: 'findLastIndex(LIST, # == 5)'
  first: first(LIST)
  flatten: flatten(LIST)
  flipSign: flipSign(TEXT)
  float: float(i)
  floor: floor(i + 0.5)
  floorMod: floorMod(i, 7)
  floorTo: floorTo(i, 7)
  fnv64: fnv64(TEXT)
  format: format("%019d|%s", i, TEXT)
  formatTime: formatTime(fromMillis(i), "yyyyMMddHHmmss")
  fromAvro: 'fromAvro("operation.avsc", avro("operation.avsc", {id: i, name: TEXT}))'
  fromBase64: fromBase64(BASE64)
  fromBoolean: fromBoolean(boolean(i > 5))
  fromDecimal: fromDecimal(decimal(i))
  fromF32: fromF32(f32(i))
  fromF64: fromF64(f64(i))
  fromGzip: fromGzip(gzip(TEXT))
  fromI16: fromI16(i16(i % 100))
  fromI16le: fromI16le(i16le(i % 100))
  fromI32: fromI32(i32(i % 100))
  fromI32le: fromI32le(i32le(i))
  fromI64: fromI64(i64(i % 100))
  fromI64le: fromI64le(i64le(i))
  fromI8: fromI8(i8(i % 100))
  fromInterleave: fromInterleave(i, 3)
  fromJSON: fromJSON(JSON)
  fromMillis: fromMillis(i)
  fromOrdered: fromOrdered(ordered("string", TEXT))
  fromPairs: fromPairs(PAIRS)
  fromProtobuf: 'fromProtobuf("operation.proto", "Item", protobuf("operation.proto", "Item", {id: i, name: TEXT}))'
  fromUint: fromUint(uint(i, 5))
  fromVarint: fromVarint(varint(i))
  fromVlong: fromVlong(vlong(i))
  fromZigzag: fromZigzag(i)
  get: get(MAPPING, "k5")
  groupBy: 'groupBy(LIST, # % 7)'
  gzip: gzip(TEXT)
  hasPrefix: hasPrefix(TEXT, "c")
  hasSuffix: hasSuffix(TEXT, "c")
  hex: hex(TEXT)
  i16: i16(i % 100)
  i16le: i16le(i % 100)
  i32: i32(i)
  i32le: i32le(i)
  i64: i64(i)
  i64le: i64le(i)
  i8: i8(i % 100)
  indexOf: indexOf(TEXT, "c")
  int: int(i + 0.5)
  interleave: interleave(i, i, i)
  invert: invert(TEXT)
  javaBytesHash: javaBytesHash(TEXT)
  javaHash: javaHash(TEXT)
  join: join(LIST, ",")
  keys: keys(MAPPING)
  last: last(LIST)
  lastIndexOf: lastIndexOf(TEXT, "c")
  len: len(LIST)
  letters: letters(len(TEXT))
  log2: log2(i + 0.5)
  lower: lower(TEXT)
  map: 'map(LIST, # % 7)'
  max: max(LIST)
  md5: md5(TEXT)
  mean: mean(LIST)
  median: median(LIST)
  merge: merge(MAPPING, MAPPING)
  millis: millis(fromMillis(i))
  min: min(LIST)
  murmur128: murmur128(TEXT)
  murmur3: murmur3(TEXT)
  none: 'none(LIST, # == 5)'
  normal: normal(0, 1)
  now: now()
  one: 'one(LIST, # == 5)'
  ordered: ordered("blob", TEXT)
  ordered, numeric: ordered("numeric", i, "desc")
  padLeft: padLeft(i % 10, len(TEXT), "0")
  padRight: padRight(i % 10, len(TEXT), "0")
  parseTime: parseTime(string(2000 + i % 100) + "0301", "yyyyMMdd")
  pick: pick(LIST)
  protobuf: 'protobuf("operation.proto", "Item", {id: i, name: TEXT})'
  randBytes: randBytes(len(TEXT))
  randFloat: randFloat(0, 1)
  randInt: randInt(1, 100)
  randTime: randTime("2019-01-01", "2020-01-01", "1s")
  reduce: 'reduce(LIST, #acc + #, 0)'
  regexExtract: regexExtract(TEXT, "([a-z]+) [cf]")
  repeat: repeat(TEXT, 2)
  replace: replace(TEXT, " ", "_")
  reverse: reverse(LIST)
  reverseBytes: reverseBytes(TEXT)
  reverseText: reverseText(TEXT)
  reverseURL: reverseURL("http://www.example.com/" + TEXT)
  round: round(i + 0.5)
  rowkey: 'rowkey("t", {key: i})'
  seconds: seconds(fromMillis(i))
  sha1: sha1(TEXT)
  sha256: sha256(TEXT)
  slice: slice(TEXT, 1, 9)
  sort: sort(LIST)
  sortBy: 'sortBy(LIST, # % 7)'
  split: split(TEXT, "c")
  splitAfter: splitAfter(TEXT, "c")
  sqrt: sqrt(i)
  string: string(i)
  sum: sum(LIST)
  take: take(LIST, 5)
  timezone: 'timezone(i % 2 == 0 ? "Europe/Paris" : "Asia/Tokyo")'
  toBase64: toBase64(TEXT)
  toJSON: toJSON(MAPPING)
  tokens: tokens(TEXT)
  toPairs: toPairs(MAPPING)
  toStringBinary: toStringBinary(TEXT)
  trim: trim(TEXT)
  trimPrefix: trimPrefix(TEXT, "c")
  trimSuffix: trimSuffix(TEXT, "c")
  type: type(i)
  uint: uint(i, 5)
  unhex: unhex(HEX)
  uniq: uniq(LIST)
  upper: upper(TEXT)
  values: values(MAPPING)
  varint: varint(i)
  vlong: vlong(i)
  wrap32: wrap32(i * MaxInt32 + 1)
  wrap64: wrap64(i * MaxInt64 + 1)
  xxhash64: xxhash64(TEXT)
  zigzag: zigzag(i)
  zipf: zipf(1000000)
