name: separator-in-field
description: A uid that contains the key's separator gives the wrong author, and its posts match another user's prefix.
tags: [pitfall]
tables:
  tmblog:
    families: [f1]
    rowkey: ${uid}_${at}
    cells:
      f1:cont: ${text}
steps:
  - load:
      table: tmblog
      from:
        - {uid: xiao, at: 1551398401000, text: by xiao}
        - {uid: xiao_ming, at: 1551398402000, text: by xiao_ming}
  - name: One user's prefix includes another user's posts
    scan: {table: tmblog, prefix: {uid: xiao}}
    expect:
      values: [by xiao, by xiao_ming]
      that: map(result.keys, split(#, "_")[0]) == ["xiao", "xiao"]
