name: java-invertindex
description: Runs the MapReduce job that builds the inverted index, on the records of that model.
include: [../../scenarios/invertindex.yaml]
vars: {classpath: 'target/classes:target/lib/*'}

steps:
  - load: {table: source, from: 'concat(demo, crawl)'}
  - exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.mapreduce.InvertedIndexJob, '${table("source")}', '${table("invertindex")}']
  - name: The index has every page with a keyword and a rank
    scan: {table: invertindex}
    expect:
      records:
        from: concat(demo, crawl)
        where: trim(key) != "" && rank != nil
