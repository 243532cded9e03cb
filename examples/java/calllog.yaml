name: java-calllog
description: Runs CallLogDao on the records of the call-log model, and checks its rows, results and requests.
include: [../../scenarios/calllog.yaml]
vars: {classpath: 'target/classes:target/lib/*', calls_each: 200}

data:
  # The fields of the Java record Call.
  all_calls:
    from: concat(demo, calls)
    select: {phone: '${string(phone)}', dnum: '${string(dnum)}', length: '${length}', type: '${type}', at: '${fromMillis(millis(at))}'}
  phones: {from: all_calls, group: [phone], order: [phone], select: '${phone}'}

steps:
  - exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.calllog.CallLogCli, '${table("calllog")}', import]
      stdin: all_calls
  - name: The DAO writes the rows of the model
    scan: {table: calllog}
    expect: {records: all_calls}

  - name: March includes its first and last instant, newest first
    exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.calllog.CallLogCli, '${table("calllog")}', month, 2019-03]
      stdin: phones
      output: jsonl
    as: march
    expect:
      values:
        from: all_calls
        where: at >= "2019-03-01" && at < "2019-04-01"
        order: [phone, at desc]

  - name: Calls of type 0
    exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.calllog.CallLogCli, '${table("calllog")}', type, 0]
      stdin: phones
      output: jsonl
    as: type_0
    expect:
      values: {from: all_calls, where: type == 0, order: [phone, at desc]}

  - name: No query is a full scan
    if: supports("result.requests")
    assert: none(concat(march.requests, type_0.requests), .full_scan)
  - name: The March query examines only the rows that it returns
    if: supports("result.requests")
    assert: sum(march.requests, .scanned) == march.count
