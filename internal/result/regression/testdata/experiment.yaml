# The scenario of TestGateSeparatesSlowdownFromNoise. With page_size: 13, one entry takes 30% longer.
# It has one worker: on a saturated machine, a longer entry would also change the latency of the others.
vars: {page_size: 10, duration: 4s}
tables:
  profile:
    families: [p]
    rowkey: user${id}
    cells: {p:name: 'name of ${id}'}
steps:
  - load: {table: profile, from: {for: {id: 1..1000}}}
  - workload:
      duration: ${duration}
      warmup: 300ms
      mix:
        get:
          weight: 6
          get: {table: profile, row: {id: '${randInt(1, 1000)}'}}
          expect: {count: 1}
        put:
          weight: 2
          put: {table: profile, record: {id: '${randInt(1001, 2000)}'}}
        page:
          repeat: ${page_size}
          get: {table: profile, row: {id: '${randInt(1, 1000)}'}}
          expect: {count: 1}
