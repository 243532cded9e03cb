name: phoenix
description: >-
  A table in the style of Apache Phoenix with SALT_BUCKETS = 8 and the primary key (station VARCHAR,
  celsius INTEGER, id BIGINT). Integers have their sign bit flipped, so that negative ones sort first
  (the Data Types page of Phoenix's manual; the salt is that of its SaltingUtil class).
tags: [gallery]
vars: {buckets: 8, stations: 10, readings_each: 300}

tables:
  readings:
    families: ['0']
    splits: {for: {n: 1..buckets - 1}, select: '${uint(n, 1)}'}
    fields:
      INTEGER: ${flipSign(i32(celsius))}
      BIGINT: ${flipSign(i64(id))}
      salt: ${abs(javaBytesHash(station + "\x00" + INTEGER + BIGINT) % buckets)}
    # A zero byte ends a VARCHAR that is not the last column.
    rowkey: ${uint(salt, 1)}${station}\x00${INTEGER}${BIGINT}
    cells:
      0:HUMIDITY: ${flipSign(i32(humidity))}
      # A cell that every row has, so that a row whose other columns are null still exists.
      0:_0: x

data:
  demo:
    - {station: OSL, celsius: 3, id: 1, humidity: 80}
    - {station: OSL, celsius: -1, id: 2, humidity: 0}
    - {station: OSL, celsius: -20, id: 3, humidity: 55}
    - {station: OSL, celsius: 0, id: 4, humidity: 60}
    - {station: OSLO, celsius: -5, id: 5, humidity: 70}
  sites:
    repeat: ${stations}
    fields:
      station: ${letters(randInt(3, 6))}
    unique: [station]
  weather:
    from: sites
    repeat: ${readings_each}
    fields:
      celsius: ${randInt(-40, 40)}
      id: ${i}
      humidity: ${randInt(0, 100)}

steps:
  - load: {table: readings, from: demo}
  - load: {table: readings, from: weather}

  - name: Minus one is 7F FF FF FF, and zero is 80 00 00 00
    get: {table: readings, row: {station: OSL, celsius: -1, id: 2}}
    expect:
      rows:
        \x05OSL\x00\x7F\xFF\xFF\xFF\x80\x00\x00\x00\x00\x00\x00\x02:
          0:HUMIDITY: \x80\x00\x00\x00
          0:_0: x

  - name: WHERE station = 'OSL' is sorted by temperature, and excludes OSLO
    scan: {table: readings, each: {salt: 0..buckets - 1}, merge_after: 1, prefix: {salt: '${salt}', station: OSL}}
    expect:
      that: map(result.keys, fromI32(flipSign(slice(#, 5, 9)))) == [-20, -1, 0, 3]

  - name: A range across zero is one scan in each bucket
    for: {s: sites}
    scan:
      table: readings
      each: {salt: 0..buckets - 1}
      merge_after: 1
      start: {salt: '${salt}', station: '${s.station}', celsius: -5}
      stop: {salt: '${salt}', station: '${s.station}', celsius: 5}
      include_stop: true
    expect:
      records:
        from: weather
        where: station == s.station && celsius >= -5 && celsius <= 5
        order: [celsius, id]
