# The rows of PerformanceEvaluation: a key of 26 digits, and cells in info0.
# To keep a table for a profile: hbrun run fill.yaml --target local --var existing=false --keep
vars: {rows: {{.Rows}}, gets: {{.CountGets}}, existing: true}

tables:
  {{.Table}}:
    existing: ${existing}
    exact_name: ${!existing}
    families: [info0]
    splits: [{{range $i, $key := .ListSplits}}{{if $i}}, {{end}}"{{$key}}"{{end}}]
    fields:
      body: ${slice(repeat(padLeft(abs(fnv64(n)), 20, "0"), div({{.ValueSize}}, 20)), 4)}
    rowkey: ${padLeft(n, 26, "0")}
    cells:
{{- range .Columns}}
      info0:{{.}}: {{printf "%04d" .}}${body}
{{- end}}

data:
  # The factor is a prime above rows, so the keys are a permutation without locality.
  shuffled:
    repeat: ${rows}
    fields:
      n: ${i * 2654435761 % rows}
