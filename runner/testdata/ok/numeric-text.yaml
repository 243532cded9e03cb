description: Decimals are numbers that are stored as typed, and digit strings whose order is unambiguous need no types.
tables:
  t: {families: [d], rowkey: '${id}_${net}', cells: {d:net: '${net}', d:gross: '${net + tax}'}}
data:
  prices: [{id: 007, net: 9.50, tax: 1.50}, {id: 012, net: 10.50, tax: 0.0005}]
  chat: {file: ../numbers/chat.csv}
  as_text: {file: ../numbers/chat.csv, types: {seq: text}, order: [seq]}
  as_int: {file: ../numbers/chat.csv, types: {seq: int}, order: [seq desc]}
  people: {file: ../numbers/concatenated.csv}
  sparse: {file: ../numbers/sparse.jsonl, types: {id: text, score: int}}
steps:
  - load: {table: t, from: prices}
  - scan: {table: t}
    expect:
      rows:
        007_9.50: {d:gross: '11.0', d:net: '9.50'}
        012_10.50: {d:gross: '10.5005', d:net: '10.50'}
      that: result.rows[0].cells["d:net"] == prices[0].net
  - assert: prices[0].net < prices[1].net && prices[0].net == 9.5
  - assert: toJSON(prices[0]) == `{"id":"007","net":9.50,"tax":1.50}`
  - assert: sort(map(chat, .code), "desc") == ["012", "011", "010", "009", "008"]
  - assert: max(map(chat, .seq)) == 12
  - assert: string(chat[2].seq) < string(chat[1].seq)
  - assert: map(as_text, .seq) == ["10", "11", "12", "8", "9"]
  - assert: map(as_int, .seq) == [12, 11, 10, 9, 8]
  - assert: map(people, .name) == ["Ann", "Bob", "Cy"]
  - assert: map(sparse, [.id, .score]) == [["9", nil], ["10", 7]]
  - assert: int("12.0") == 12 && int(float("12.000")) == 12
