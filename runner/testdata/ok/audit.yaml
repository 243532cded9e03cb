name: audits that pass
vars: {splits: ['\x01', '\x02', '\x03', '\x04', '\x05']}
tables:
  orders: &orders
    families: {d: {versions: 3}}
    splits: ${splits}
    fields: {salt: '${floorMod(murmur3(user), 6)}'}
    rowkey: ${uint(salt, 1)}${user}\x00${i64(MaxInt64 - millis(at))}
    timestamp: ${version}
    cells:
      d:cents: ${cents}
      d:phone: ${phone}
      d:updated: ${updated}
  copy:
    <<: *orders
    splits: ['\x02u']
  by_phone:
    families: [d]
    rowkey: ${phone}/${user}/${millis(at)}
    cells:
      d:v: ${i64(cents)}${i8(version)}${updated}
data:
  placed:
    for: {n: 0..29, day: 1..20}
    select:
      user: u${n}
      at: ${fromMillis(day * 86400000)}
      version: 1
      cents: ${n * day}
      phone: ${string(15800000000 + n)}
      updated: a
  decoded: {scan: {table: orders, decode: true}}
steps:
  - load: {table: orders, from: placed}
  - name: decode gives the original fields, in key order
    assert: |
      map(sortBy(decoded, [.user, .at]), [.user, .at, .cents, .phone]) == map(sortBy(placed, [.user, .at]), [.user, .at, .cents, .phone]) &&
      map(decoded, rowkey("orders", #)) == sort(map(placed, rowkey("orders", #)))
  - name: digits are a number, and text where only text is valid
    scan: {table: orders}
    expect:
      each: cents >= 0 && cents + cents == 2 * cents && phone startsWith "158" && phone matches "^[0-9]+$" && phone[:3] + "-" + phone != "" && phone != "none"
      count: 600
  - name: regions in parallel return the result of one scan
    for: {bounds: [['', ''], ['\x01', '\x03'], ['\x01u', '\x05'], ['\x03', '\x03']], inclusive: [true, false]}
    steps:
      - scan: &bounded {table: orders, start: '${bounds[0]}', stop: '${bounds[1]}', include_start: '${inclusive}', include_stop: '${inclusive}'}
        as: sequential
      - scan: *bounded
        expect: {each: at > "1970-01-01", that: result.keys == sequential.keys && result.value == sequential.value}
  - name: a filter that ends the scan also ends the audit
    scan: {table: orders, filter: "InclusiveStopFilter('\x01z')"}
    expect: {each: 'floorMod(murmur3(user), 6) <= 1'}
  - name: with other checks, a limit, variables and columns
    for: {table: [orders], minimum: [0]}
    scan: {table: '${table}', columns: [d:cents], limit: 5, each: {salt: 0..5}, merge_after: 1, prefix: {salt: '${salt}', user: u1}}
    expect: {each: cents > minimum && user == "u1", values: [20, 19, 18, 17, 16]}
  - get: {table: orders, row: {user: u2, at: '${fromMillis(86400000)}'}}
    expect: {each: cents == 2}

  - name: a migration to another layout
    load: {table: by_phone, from: decoded}
  - scan: {table: by_phone}
    expect: {records: decoded, each: cents >= 0}

  - name: a copy with other regions
    load: {table: copy, from: decoded}
  - for: {table: [orders, copy]}
    put: {table: '${table}', record: {user: u1, at: '${fromMillis(86400000)}', version: 2, cents: 5, phone: '1', updated: '${table}'}}
  - scan: {table: copy}
    expect: {same_as: {table: orders}, ignore: [d:updated], count: 600}
  - scan: {table: orders, prefix: '\x02', reversed: true, limit: 7, columns: [d:cents]}
    expect: {same_as: {table: copy}}
  - get: {table: orders, row: '${map(reverse(placed), rowkey("orders", #))}'}
    expect: {same_as: {table: copy}, ignore: d:updated}
  - name: each version is a record
    scan: {table: orders, prefix: {salt: '${floorMod(murmur3("u1"), 6)}', user: u1, at: '${fromMillis(86400000)}'}, versions: 3}
    expect: {each: 'cents == (version == 1 ? 1 : 5)', count: 1}
  - put: {table: copy, row: extra, cells: {d:cents: 1}}
  - scan: {table: copy}
    expect: {same_as: {table: orders}, ignore: [d:updated], match: contains}
  - name: ignore applies to both sides of records
    scan: {table: orders, time_range: [1, 2]}
    expect: {records: {from: placed, fields: {updated: other}}, ignore: [d:updated]}
