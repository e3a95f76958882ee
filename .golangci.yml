version: "2"

linters:
  default: none
  enable:
    - bodyclose
    - depguard
    - errcheck
    - errorlint
    - govet
    - ineffassign
    - misspell
    - nolintlint
    - revive
    - staticcheck
    - unconvert
    - unused
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: cmd -> cli -> server -> redraft -> engine -> the rest -> pipeline -> tasks.
    depguard:
      rules:
        tasks:
          files: ["${base-path}/tasks/*.go", "!$test"]
          allow: [$gostd]
        pure-rules:
          files: ["${base-path}/pipeline/*.go", "**/internal/loop/*.go", "!$test"]
          allow: [$gostd, github.com/redraft/redraft/tasks]
          deny:
            - { pkg: os, desc: the rules do no I/O }
            - { pkg: net, desc: the rules do no I/O }
        no-io:
          files:
            - "**/internal/change/*.go"
            - "**/internal/draft/*.go"
            - "**/internal/forecast/*.go"
            - "**/internal/gate/*.go"
            - "**/internal/present/*.go"
            - "**/internal/prompt/*.go"
            - "**/internal/schema/*.go"
            - "**/internal/spotcheck/*.go"
            - "**/internal/stage/*.go"
            - "!$test"
          deny:
            - { pkg: os, desc: &pure this package does no I/O }
            - { pkg: syscall, desc: *pure }
            - { pkg: net$, desc: *pure }
            - { pkg: net/http, desc: *pure }
            - { pkg: github.com/redraft/redraft/internal/ledger, desc: *pure }
            - { pkg: github.com/redraft/redraft/internal/queue, desc: *pure }
            - { pkg: github.com/redraft/redraft/internal/store, desc: *pure }
        cmd:
          files: ["${base-path}/cmd/**"]
          allow: [os, github.com/redraft/redraft/internal/cli]
        front-ends:
          files: ["**/internal/cli/**", "**/internal/server/**", "**/internal/demo/**", "!$test"]
          deny:
            - { pkg: github.com/redraft/redraft/internal/engine, desc: &client go through redraft.Client }
            - { pkg: github.com/redraft/redraft/internal/ledger, desc: *client }
            - { pkg: github.com/redraft/redraft/internal/loop, desc: *client }
            - { pkg: github.com/redraft/redraft/internal/queue, desc: *client }
            - { pkg: github.com/redraft/redraft/internal/store, desc: *client }
            - { pkg: github.com/redraft/redraft/internal/view, desc: *client }
        below-the-client:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/server/**"
            - "!**/internal/demo/**"
            - "!**/internal/dev/**"
            - "!$test"
          deny:
            - { pkg: github.com/redraft/redraft$, desc: &up imports point down }
            - { pkg: github.com/redraft/redraft/internal/cli, desc: *up }
            - { pkg: github.com/redraft/redraft/internal/server, desc: *up }
            - { pkg: github.com/redraft/redraft/internal/engine, desc: *up }
        stores:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - { pkg: github.com/redraft/redraft/tasks, desc: &plain no rule of the product lives in a store }
            - { pkg: github.com/redraft/redraft/internal/loop, desc: *plain }
  exclusions:
    # Closing, printing and removing scratch files fail in ways that no caller could act on.
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
