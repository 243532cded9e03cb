include: [table.yaml]
steps:
  - workload:
      operations: ${gets}
      workers: {{.GetWorkerCount}}
      mix:
        read:
          steps:
            - let: {n: '${randInt(0, rows - 1)}'}
            - get: {table: {{.Table}}, row: {n: '${n}'}}
              expect:
                records: [{n: '${n}'}]
