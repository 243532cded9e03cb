# A scenario defines tables, test data, and steps that write and query the data.
name: starter
vars: {sensors: 5, readings_each: 200}   # override with --var sensors=50

# Each table maps a record to a row. Each ${...} is an expression over the record's fields.
tables:
  readings:
    families: [d]
    # The time is reversed, so that a sensor's newest reading sorts first.
    rowkey: ${sensor}_${MaxInt64 - millis(at)}
    cells:
      d:celsius: ${celsius}

# Generated records. Random values are the same in every run; --seed changes them.
data:
  devices:
    repeat: ${sensors}
    fields:
      sensor: s${i}
  measurements:
    from: devices
    repeat: ${readings_each}
    fields:
      at: ${randTime("2024-01-01", "2025-01-01", "1s")}
      celsius: ${randInt(-20, 40)}
    unique: [sensor, at]

steps:
  - load: {table: readings, from: measurements}

  # The scan reads the table; the expected rows are computed from the records.
  # Remove "MaxInt64 - " from the rowkey to see this step fail.
  - name: A sensor's three newest readings
    for: {d: devices}
    scan: {table: readings, prefix: {sensor: '${d.sensor}'}, limit: 3}
    expect:
      records:
        from: measurements
        where: sensor == d.sensor
        order: [at desc]
