description: An inherited order is checked, its ties may be in any order, and stages that reorder drop it.
tables:
  t: {families: [d], rowkey: '${padLeft(n, 2, "0")}_${user}', cells: {d:n: '${n}'}}
  totals: {families: [d], rowkey: '${user}', cells: {d:total: '${total}'}}
data:
  newest_first: {for: {user: [bob, ann], n: 8..12}, order: [n desc]}
  totals: {from: newest_first, group: [user], aggregate: {total: sum(n)}}
steps:
  - load: {table: t, from: newest_first}
  - load: {table: totals, from: totals}
  - scan: {table: t, reversed: true}
    expect: {records: {from: newest_first, where: n > 0}}
  - scan: {table: t}
    expect: {records: reverse(newest_first)}
  - scan: {table: t}
    expect: {records: 'sortBy(newest_first, .n)'}
  - scan: {table: t}
    expect: {records: {from: newest_first, order: [n]}}
  - scan: {table: t}
    expect: {records: 'concat(filter(newest_first, .n > 9), filter(newest_first, .n <= 9))'}
  - scan: {table: totals}
    expect: {records: totals}
