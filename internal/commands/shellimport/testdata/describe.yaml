# describe does not print split points; hbrun import --target reads them from a live table.
tables:
  shop:orders:
    families:
      d:
        versions: 3
        ttl: 1d
        compression: GZ
        bloomfilter: ROWCOL
      raw: {}
  events:
    families:
      e:
        versions: 5
        min_versions: 2
        ttl: 90s
        keep_deleted_cells: true
        data_block_encoding: FAST_DIFF
        blocksize: 16384
        in_memory: true
