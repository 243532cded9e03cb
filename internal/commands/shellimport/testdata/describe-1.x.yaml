# describe does not print split points; hbrun import --target reads them from a live table.
tables:
  # Not imported: the PREFIX_TREE encoding of family anchor, which HBase 2 does not support
  pages:
    families:
      anchor:
        versions: 2147483647
        compression: SNAPPY
        bloomfilter: NONE
        config:
          REPLICATION_SCOPE: 1
      contents:
        ttl: 30d
        keep_deleted_cells: ttl
    config:
      DURABILITY: ASYNC_WAL
      'coprocessor$1': '|org.apache.hadoop.hbase.coprocessor.AggregateImplementation|1001|a=1,b=2'
