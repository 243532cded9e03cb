# describe does not print split points; hbrun import --target reads them from a live table.
# Not imported: quotas, first on line 10.
tables:
  metrics:
    families:
      m:
        blocksize: 131072
        config:
          PREFETCH_BLOCKS_ON_OPEN: 'true'
