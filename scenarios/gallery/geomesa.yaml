name: geomesa
description: >-
  GeoMesa's Z3 index of points in space and time: a shard, a week, and the interleaved bits of longitude,
  latitude and time (github.com/locationtech/geomesa: Z3IndexKeySpace, Z3SFC and ShardStrategy). The values
  are simplified.
tags: [gallery]
vars: {shards: 4, points: 2000, week_seconds: 604800}

functions:
  # Maps a coordinate to one of 2^21 bins.
  bin: {args: [x, low, high], return: '${min(2 ** 21 - 1, floor((x - low) * (2.0 ** 21 / (high - low))))}'}
  z3: {args: [lon, lat, offset], return: '${interleave(bin(lon, -180, 180), bin(lat, -90, 90), bin(offset, 0, week_seconds))}'}

  # The shard comes from Scala's MurmurHash3.stringHash, which hashes pairs of characters, not bytes.
  shiftRight: {args: [n, bits], return: '${bitushr(bitand(n, 0xFFFFFFFF), bits)}'}
  rotate: {args: [n, bits], return: '${wrap32(bitshl(n, bits) + shiftRight(n, 32 - bits))}'}
  mix: {args: [h, k], return: '${wrap32(bitxor(h, rotate(k * 0xCC9E2D51, 15) * 0x1B873593))}'}
  fold: {args: [h, bits], return: '${bitxor(h, shiftRight(h, bits))}'}
  hashAscii:
    args: [s]
    return: >-
      ${let pairs = reduce(1..div(len(s), 2), wrap32(rotate(mix(#acc, s[2 * # - 2] * 65536 + s[2 * # - 1]), 13) * 5 + 0xE6546B64), 0xF7CA7FD2);
      let h = bitxor(len(s) % 2 == 0 ? pairs : mix(pairs, s[-1]), len(s));
      wrap32(fold(fold(fold(h, 16) * 0x85EBCA6B, 13) * 0xC2B2AE35, 16))}

tables:
  z3:
    families: {d: {bloomfilter: NONE, data_block_encoding: FAST_DIFF}}
    splits: {for: {n: 1..shards - 1}, select: '${uint(n, 1)}'}
    fields:
      shard: ${abs(hashAscii(id)) % shards}
      week: ${div(seconds(at), week_seconds)}
      z: ${z3(lon, lat, seconds(at) % week_seconds)}
    rowkey: ${uint(shard, 1)}${i16(week)}${i64(z)}${id}
    cells:
      'd:': ${f64(lon)}${f64(lat)}

data:
  demo:
    - {id: paris, lon: 2.3522, lat: 48.8566, at: '2024-05-01T08:00'}
    - {id: sydney, lon: 151.2093, lat: -33.8688, at: '2024-05-01T08:00'}
    - {id: corner, lon: 180, lat: 90, at: '2024-05-01T23:59:59'}
  features:
    repeat: ${points}
    fields:
      id: f${i}
      lon: ${randFloat(-10, 10)}
      lat: ${randFloat(40, 50)}
      at: ${randTime("2024-01-04", "2024-01-11", "1s")} # week 2818

steps:
  - load: {table: z3, from: demo}
  - load: {table: z3, from: features}

  - name: The keys are those of GeoMesa's Z3SFC and of Scala's hash
    scan: {table: z3, each: {shard: 0..shards - 1}, merge_after: 1, prefix: {shard: '${shard}', week: 2834}}
    expect:
      keys:
        - \x02\x0B\x12\x5F\x43\xDF\xF4\x34\xF4\x3B\xBEsydney
        - \x01\x0B\x12\x7D\x00\xD3\xD4\xF7\xF0\x09\xECparis
        - \x02\x0B\x12\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xDBcorner

  - name: A box is a range of the curve, which contains every point of the box, and others
    scan:
      table: z3
      each: {shard: 0..shards - 1}
      merge_after: 1
      start: {shard: '${shard}', week: 2818, z: '${z3(1, 41, 0)}'}
      stop: {shard: '${shard}', week: 2818, z: '${z3(4, 44, 86400)}'}
      include_stop: true
    expect:
      match: contains
      records: {from: features, where: lon >= 1 && lon <= 4 && lat >= 41 && lat <= 44 && at <= "2024-01-05"}
      that: result.count < div(points, 4)
