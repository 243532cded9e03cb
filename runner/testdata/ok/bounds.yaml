description: A partial key covers all keys with its prefix, in both directions and across regions.
tables:
  t:
    families: [f]
    splits: [{user: 1, day: 2}, {user: 255}]
    rowkey: ${uint(user, 1)}${uint(day, 1)}${kind}
    cells: {f:v: '${kind}'}
data:
  # The byte 255 has no successor, and 0 has no predecessor.
  boundaries: [0, 1, 2, 254, 255]
  events:
    for: {user: boundaries, day: boundaries, kind: [a, ab, \xFF]}
    fields: {at: '${user * 256 + day}'}
steps:
  - load: {table: t, from: events}
  - name: One field in each bound
    for: {low: [0, 1, 255], high: [1, 254, 255], with_low: [true, false], with_high: [true, false]}
    if: low <= high
    steps:
      - scan: {table: t, start: {user: '${low}'}, stop: {user: '${high}'}, include_start: '${with_low}', include_stop: '${with_high}'}
        expect: &between
          records:
            from: events
            where: (user > low || with_low && user == low) && (user < high || with_high && user == high)
      - scan: {table: t, reversed: true, start: {user: '${high}'}, stop: {user: '${low}'}, include_start: '${with_high}', include_stop: '${with_low}'}
        expect: *between
  - name: A prefix narrows the bounds
    for: {prefix_user: [0, 1, 255], bound_user: [1, 254, 255], bound_day: [0, 255], included: [true, false]}
    steps:
      - let: {bound: {user: '${bound_user}', day: '${bound_day}'}, point: '${bound_user * 256 + bound_day}'}
      - scan: {table: t, prefix: {user: '${prefix_user}'}, start: '${bound}', include_start: '${included}'}
        expect: &above
          records: {from: events, where: user == prefix_user && (at > point || included && at == point)}
      - scan: {table: t, prefix: {user: '${prefix_user}'}, reversed: true, stop: '${bound}', include_stop: '${included}'}
        expect: *above
      - scan: {table: t, prefix: {user: '${prefix_user}'}, stop: '${bound}', include_stop: '${included}'}
        expect: &below
          records: {from: events, where: user == prefix_user && (at < point || included && at == point)}
      - scan: {table: t, prefix: {user: '${prefix_user}'}, reversed: true, start: '${bound}', include_start: '${included}'}
        expect: *below
  - name: A complete key is not a prefix
    scan: {table: t, start: {user: 1, day: 1, kind: a}, include_start: false, stop: {user: 1, day: 1, kind: ab}, include_stop: true}
    expect: {keys: [\x01\x01ab]}
  - name: A complete key as a prefix matches longer keys
    scan: {table: t, prefix: {user: 1, day: 1, kind: a}, reversed: true}
    expect: {keys: [\x01\x01ab, {user: 1, day: 1, kind: a}]}
  - name: Equal bounds are empty unless both are inclusive
    scan: {table: t, start: \x01\x01a, stop: \x01\x01a}
    expect: {rows: {}}
