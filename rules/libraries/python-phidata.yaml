name: phidata
title: Phidata
language: python
modules: [phi]
checked: phidata 2.7.10

runs:
  - call: [Agent, Assistant]
    start: ["{Agent,Assistant}.{run,arun,print_response,aprint_response}"]
    when: [{option: tools}, {option: team}]
    limit: [tool_call_limit]
    store: {options: [storage], writes: at-end}
    advice:
      default: >-
        Phidata writes `storage=` only when a run ends. Move {name} to its successor, Agno, with `db=SqliteDb(...)` and
        `checkpoint="tool-batch"`, and call `continue_run(run_id=..., session_id=...)` after a crash.
