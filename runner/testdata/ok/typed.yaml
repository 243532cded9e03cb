description: File fields are text unless types declares otherwise, and times use the scenario's zone.
timezone: Asia/Shanghai
data:
  csv: {file: typed.csv, types: {id: int, price: float, at: time, open: bool}}
  json: {file: typed.jsonl, types: {at: time}}
steps:
  - assert: map(csv, .id) == [1, -2, nil] && map(csv, .price) == [1.5, 1000.0, nil] && map(csv, .open) == [true, false, nil]
  - assert: seconds(csv[0].at) == 1551369600 && formatTime(csv[1].at, "HH") == "20" && json[0].at == csv[0].at
  - name: Text from a file is never expanded
    assert: map(csv, len(.code)) == [3, 5, 4]
  - name: An integer is not converted through a float
    assert: json[0].id - 9007199254740992 == 1 && json[0].price == 1.5 && json[0].open && json[0].tags[1].b == nil
  - name: The first record's fields are nil in records that omit them
    assert: json[1].id == nil && json[1].price == nil
