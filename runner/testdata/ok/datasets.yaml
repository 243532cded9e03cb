description: Dataset stages and their evaluation order.
vars: {n: 4, shadowed: var}
functions:
  twice: {args: [x], return: '${x * 2}'}
data:
  sales:
    - {shop: b, amount: 5}
    - {shop: a, amount: 7, note: big}
    - {shop: b, amount: 1}
    - {shop: c}
  totals:
    from: sales
    group: [shop]
    aggregate: {count: count(), sum: sum(amount), min_amount: min(amount), max_amount: max(amount), all: list(amount)}
  grid: {for: {x: 1..2, y: x..2}, repeat: 2, select: '${x}${y}${i}'}
  inner_i: {from: {repeat: 2}, repeat: '${i + 1}', select: '${i}'}
  lazy_fields: {repeat: 3, fields: {share: '${div(6, i)}'}, where: i > 0, select: '${share}'}
  all_digits: {repeat: 10, fields: {d: '${randInt(0, 9)}'}, unique: [d], order: [d], select: '${d}'}
  odd: {repeat: 2000, fields: {d: '${randInt(0, 99999)}'}, where: d % 2 == 1, unique: [d]}
  nested:
    from: totals
    for: {sale: {from: sales, where: amount != nil && amount == max_amount}}
    select: ${shop}=${sale.amount}
  unbounded: {repeat: '${MaxInt64}', where: i % 1000 == 0, limit: 3, select: '${i}'}
  shadowing: {fields: {before: '${shadowed}', shadowed: field, after: '${shadowed}', date: '${twice(n)}'}}
  random_values: {repeat: 50, fields: {r: '${randInt(0, MaxInt32)}', at: '${now()}'}}
  none: {from: sales, where: 'false', aggregate: {count: count(), sum: sum(amount), max_amount: max(amount)}}
  two_keys: {from: sales, where: amount != nil, order: [shop desc, amount], select: '${amount}'}
  boundaries: {from: [{a: x, b: yz}, {a: xy, b: z}, {a: '1', b: 2}, {a: '', b: 2}, {b: 2}], group: [a, b]}
steps:
  - name: Groups are in order of first appearance
    assert: map(totals, .shop) == ["b", "a", "c"]
  - assert: 'totals[0] == {shop: "b", count: 2, sum: 6, min_amount: 1, max_amount: 5, all: [5, 1]}'
  - name: A field of one record is nil in the others
    assert: sales[0].note == nil && totals[2].max_amount == nil
  - name: The for stage can reference the record, and precedes repeat
    assert: grid == ["110", "111", "120", "121", "220", "221"]
  - name: Repeat replaces an inherited i
    assert: inner_i == [0, 0, 1]
  - name: Fields that where does not reference are computed only for matching records
    assert: lazy_fields == [6, 3]
  - name: Unique finds the last unused value
    assert: all_digits == 0..9
  - name: A regenerated record still satisfies where
    assert: all(odd, .d % 2 == 1) && len(uniq(map(odd, .d))) == len(odd) && len(odd) > 900
  - name: A nested dataset can reference the outer record
    assert: nested == ["b=5", "a=7"]
  - name: A limit ends the stream
    assert: unbounded == [0, 1000, 2000]
  - name: A field shadows a var, and may have a function's name
    assert: 'shadowing[0] == {before: "var", shadowed: "field", after: "field", date: 8}'
  - name: A dataset yields the same records at every use
    repeat: 2
    steps:
      - sleep: 2ms
      - for: {r: {from: random_values, where: i > 47}}
        assert: r == random_values[r.i] && r.at < now()
  - name: An aggregate of no records is one record
    assert: 'none == [{count: 0, sum: 0, max_amount: nil}]'
  - assert: two_keys == [1, 5, 7]
  - name: Group keys preserve field boundaries
    assert: len(boundaries) == 5
  - name: List items are templates, and a scalar is an expression
    for: {word: [n, '${n}'], number: '[n]'}
    assert: string(word) in ["n", "4"] && number == 4
