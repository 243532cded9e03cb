name: yarn
description: >-
  The entity table of YARN's Timeline Service v.2, with a column for each info key and a version for each
  value of a metric (github.com/apache/hadoop: EntityRowKey, EntityTableRW and Separator). It has fewer regions.
tags: [gallery]
vars: {prefix: prod, users: [ann, bob, joe, sue]}

functions:
  escapeName: {args: [s], return: '${replace(replace(replace(s, "%", "%9$"), " ", "%2$"), "\t", "%3$")}'}
  escape: {args: [s], return: '${replace(escapeName(s), "!", "%0$")}'}
  # Both numbers of application_<cluster start>_<sequence> are inverted, so that the newest sorts first.
  encodeApp: {args: [id], return: '${i64(MaxInt64 - int(split(id, "_")[1]))}${i32(MaxInt32 - int(split(id, "_")[2]))}'}

tables:
  entities:
    name: ${prefix}.timelineservice.entity
    families:
      i: {bloomfilter: ROWCOL}
      c: {bloomfilter: ROWCOL}
      m: {versions: 10000, min_versions: 1, ttl: 30d}
    splits: [b, j, s]
    config:
      SPLIT_POLICY: org.apache.hadoop.hbase.regionserver.KeyPrefixRegionSplitPolicy
      KeyPrefixRegionSplitPolicy.prefix_length: 4
    rowkey: ${escape(user)}!${escape(cluster)}!${escape(flow)}!${i64(MaxInt64 - flowRun)}!${encodeApp(app)}!${escape(type)}!${i64(idPrefix)}!${escape(id)}
    cells:
      i:id: ${toJSON(id)}
      i:type: ${toJSON(type)}
      i:created_time: ${i64(created)}
      i:i!${escapeName(key)}: {each: info, value: '${toJSON(value)}'}
      c:${escapeName(key)}: {each: configs, value: '${toJSON(value)}'}
      m:MAP_SLOT_MILLIS: {each: series, value: '${i64(value.amount)}', timestamp: '${value.at}'}

data:
  tasks:
    for: {flowRun: [1002345678919, 1002345678920], idPrefix: 1..25, user: users}
    fields:
      cluster: cl!uster
      flow: word count
      app: application_1714550000000_0222
      type: MAP_TASK
      id: task ${idPrefix * 50}%
      created: ${millis(now()) - 3600000}
      info: {exit status: 0, host: 'node${randInt(1, 9)}'}
      configs: '${idPrefix == 1 ? {"mapreduce.job.maps": "25"} : {}}'
      series: '${map(1..3, ({at: created + # * 60000, amount: # * 100 + idPrefix}))}'

steps:
  - load: {table: entities, from: tasks}

  - name: The key is that of EntityRowKey, and each info key has a column
    get:
      table: entities
      row: ann!cl%0$uster!word%2$count!\x7F\xFF\xFF\x16\x9F\x8A\xB7\xB8!\x7F\xFF\xFEp\xCC\xDB6\x7F\x7F\xFF\xFF!!MAP_TASK!\x00\x00\x00\x00\x00\x00\x00\x01!task%2$50%9$
    expect:
      that:
        - >-
          keys(result.rows[0].cells) ==
          ["c:mapreduce.job.maps", "i:created_time", "i:i!exit%2$status", "i:i!host", "i:id", "i:type", "m:MAP_SLOT_MILLIS"]
        - result.rows[0].cells["m:MAP_SLOT_MILLIS"] == i64(301)

  - name: The runs of a flow are sorted newest first, with every value of a metric
    for: {u: users}
    scan: {table: entities, prefix: {user: '${u}', cluster: cl!uster, flow: word count}, versions: 10000}
    expect:
      records: {from: tasks, where: user == u, order: [flowRun desc, idPrefix]}
