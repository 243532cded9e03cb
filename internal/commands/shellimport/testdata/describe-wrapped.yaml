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
