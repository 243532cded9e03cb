version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    depguard:
      # Each rule lists the project's packages that one directory may import. Tests are exempt.
      # An import path includes its subpackages, unless it ends in $.
      rules:
        support:
          list-mode: lax
          files: ["${base-path}/internal/support/**", "!$test"]
          deny: &project [{pkg: github.com/hbrun/hbrun, desc: see docs/development/architecture.md}]
          allow:
            - github.com/hbrun/hbrun/internal/support
        result:
          list-mode: lax
          files: ["${base-path}/internal/result/*.go", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/support
        spec:
          list-mode: lax
          files: ["${base-path}/spec/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/support
        datafile:
          list-mode: lax
          files: ["${base-path}/internal/datafile/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/support
        analysis:
          list-mode: lax
          files: ["${base-path}/internal/result/analysis/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/result$
            - github.com/hbrun/hbrun/internal/support
        diff:
          list-mode: lax
          files: ["${base-path}/internal/result/diff/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/result$
            - github.com/hbrun/hbrun/internal/hbase$
            - github.com/hbrun/hbrun/internal/support
        hbase:
          list-mode: lax
          files: ["${base-path}/internal/hbase/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/support
        engine:
          list-mode: lax
          files: ["${base-path}/internal/engine/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/support
        protocol:
          list-mode: lax
          files: ["${base-path}/internal/protocol/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/protocol
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/security
            - github.com/hbrun/hbrun/internal/support
        lang:
          list-mode: lax
          files: ["${base-path}/internal/lang/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/lang
            - github.com/hbrun/hbrun/spec
            - github.com/hbrun/hbrun/internal/support
        generators:
          list-mode: lax
          files: ["${base-path}/generators/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/spec
            - github.com/hbrun/hbrun/internal/lang
            - github.com/hbrun/hbrun/internal/datafile
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/support
        target:
          list-mode: lax
          files: ["${base-path}/internal/target/*.go", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/support
        server:
          list-mode: lax
          files: ["${base-path}/internal/server/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/server
            - github.com/hbrun/hbrun/internal/engine
            - github.com/hbrun/hbrun/internal/protocol
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/support
        targettest:
          list-mode: lax
          files: ["${base-path}/internal/target/targettest/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/target$
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/support
        embedded:
          list-mode: lax
          files: ["${base-path}/internal/target/embedded/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/server
            - github.com/hbrun/hbrun/internal/target$
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/engine
            - github.com/hbrun/hbrun/internal/support
        native:
          list-mode: lax
          files: ["${base-path}/internal/target/native/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/target$
            - github.com/hbrun/hbrun/internal/target/native
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/protocol
            - github.com/hbrun/hbrun/internal/security
            - github.com/hbrun/hbrun/internal/support
        thrift:
          list-mode: lax
          files: ["${base-path}/internal/target/thrift/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/target$
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/protocol
            - github.com/hbrun/hbrun/internal/security
            - github.com/hbrun/hbrun/internal/support
        shadow:
          list-mode: lax
          files: ["${base-path}/internal/target/shadow/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/target$
            - github.com/hbrun/hbrun/internal/target/embedded
            - github.com/hbrun/hbrun/internal/engine
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/result
            - github.com/hbrun/hbrun/internal/support
        connect:
          list-mode: lax
          files: ["${base-path}/internal/target/connect/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/server
            - github.com/hbrun/hbrun/internal/target
            - github.com/hbrun/hbrun/internal/localhbase
            - github.com/hbrun/hbrun/internal/hbase/siteconfig
            - github.com/hbrun/hbrun/internal/protocol/thriftconfig
            - github.com/hbrun/hbrun/internal/support
        localhbase:
          list-mode: lax
          files: ["${base-path}/internal/localhbase/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/hbase/siteconfig
            - github.com/hbrun/hbrun/internal/protocol/thriftconfig
            - github.com/hbrun/hbrun/internal/security
            - github.com/hbrun/hbrun/internal/support
        security:
          list-mode: lax
          files: ["${base-path}/internal/security/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/hbase/siteconfig
            - github.com/hbrun/hbrun/internal/security
        executor:
          list-mode: lax
          files: ["${base-path}/internal/executor/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/executor
            - github.com/hbrun/hbrun/spec
            - github.com/hbrun/hbrun/generators
            - github.com/hbrun/hbrun/internal/lang
            - github.com/hbrun/hbrun/internal/datafile
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/result
            - github.com/hbrun/hbrun/internal/target$
            - github.com/hbrun/hbrun/internal/support
        report:
          list-mode: lax
          files: ["${base-path}/internal/report/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/result
            - github.com/hbrun/hbrun/internal/support
        commands:
          list-mode: lax
          files: ["${base-path}/internal/commands/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/internal/commands/dryrun
            - github.com/hbrun/hbrun/internal/executor
            - github.com/hbrun/hbrun/internal/target$
            - github.com/hbrun/hbrun/internal/target/embedded
            - github.com/hbrun/hbrun/spec
            - github.com/hbrun/hbrun/generators
            - github.com/hbrun/hbrun/internal/lang
            - github.com/hbrun/hbrun/internal/hbase
            - github.com/hbrun/hbrun/internal/result
            - github.com/hbrun/hbrun/internal/support
        runner:
          list-mode: lax
          files: ["${base-path}/runner/**", "!$test"]
          deny: *project
          allow:
            - github.com/hbrun/hbrun/spec
            - github.com/hbrun/hbrun/internal/executor$
            - github.com/hbrun/hbrun/internal/executor/partition
            - github.com/hbrun/hbrun/internal/hbase$
            - github.com/hbrun/hbrun/internal/target$
            - github.com/hbrun/hbrun/internal/target/connect
            - github.com/hbrun/hbrun/internal/result
            - github.com/hbrun/hbrun/internal/report
            - github.com/hbrun/hbrun/internal/support
        test-utilities:
          files: ["!$test", "!**/internal/testutil/**", "!**/targettest/**"]
          deny:
            - {pkg: github.com/hbrun/hbrun/internal/testutil, desc: only tests may import it}
            - {pkg: github.com/hbrun/hbrun/internal/target/targettest, desc: only tests may import it}
        wire-libraries:
          files: ["!$test", "!**/internal/protocol/**", "!**/internal/server/**", "!**/internal/target/native/**", "!**/internal/target/thrift/**"]
          deny:
            - {pkg: github.com/tsuna/gohbase, desc: wire formats belong to the protocol packages and their clients}
            - {pkg: github.com/apache/thrift, desc: wire formats belong to the protocol packages and their clients}
        cobra:
          files: ["!**/cmd/hbrun/**"]
          deny: [{pkg: github.com/spf13/cobra, desc: flags belong to cmd/hbrun}]
        json:
          files: [$all]
          deny: [{pkg: encoding/json$, desc: use encoding/json/v2}]
    errcheck:
      # An error in writing to a terminal or a buffer cannot be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      # Errors are sentences for users, and many start with a name such as HBase.
      checks: [all, -ST1005]
formatters:
  enable: [gofmt]
