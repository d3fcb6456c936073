id: context-no-checkpoint-resume
layer: arch
category: context
feature: agent-dashboard
tier: backlog
tier-reason: Lost work costs time and model spend, but breaks no run that finishes.
summary: Finished agent work should survive an interruption.
detail: >-
  A step is a call that generates with a language model, runs an agent, or executes a tool for one. A run drives
  several steps toward one task: a loop, three or more steps in a row, or a framework's own loop. A run passes when it
  writes its progress outside the process as it goes, and some code reads that back to continue; or when a framework's
  durable store or a durable engine does both for it.

reasons:
  no-checkpoint:
    result: fail
    summary: nothing is saved as the run goes
    detail: >-
      No write leaves the process between one step and the next, so a crash, deploy or timeout loses every finished
      step. Logs, metrics and UI events do not count, unless a resume reads them.
    remedy: After each step, write the position and the results to a file or database. At the start, read them back.
  saved-only-at-end:
    result: fail
    summary: results are saved only when the run ends
    detail: >-
      The results are written after the run, or in a finally block, error handler or on-finish callback around all of
      it. A killed process reaches none of these.
    remedy: Move the write inside the run, after each step, and skip what it already holds at the start.
  no-resume:
    result: fail
    summary: progress is saved but never read back
    detail: >-
      The run writes as it goes, but no read of that store decides what runs or supplies a finished step's result. A
      value that is loaded and only logged is no resume.
    remedy: Read the store before the run, and skip or reuse the steps that it holds.
  volatile-store:
    result: fail
    summary: checkpoints live in process memory
    detail: The run's checkpoints go to a map, an in-memory saver or an in-memory database, and die with the process.
    remedy: Keep the same checkpoints in a file or database.
  client-only-resume:
    result: fail
    summary: the client offers a resume that the server cannot perform
    detail: A client reconnects or restores, but no server code in this project keeps the run and serves it again.
    remedy: Keep the stream on the server and add the route that serves it again, or remove the offer.
  partial-snapshot:
    result: warn
    summary: the position is saved without the results
    detail: The resume skips finished steps, but what they produced was only in memory, so the output lacks them.
    remedy: Save the accumulated results in the same write as the position, and restore both.
  unstable-run-id:
    result: warn
    summary: the checkpoint's key is new at each start
    detail: The key comes from the clock or a random id and is never handed out, so a restart looks in an empty place.
    remedy: Derive the key from the input, or show it and accept it back.
  checkpoint-before-step:
    result: warn
    summary: an item is marked done before its work
    detail: A crash between the mark and the step makes the resume skip an item that was never done.
    remedy: Write the mark after the step's result is stored.
  torn-write:
    result: warn
    summary: the state file is overwritten in place
    detail: A crash during the write leaves the only state file cut short, and the resume cannot parse it.
    remedy: Write a temporary file beside it, then rename that over it.
  temp-dir-store:
    result: warn
    summary: the checkpoint is in the temporary folder
    detail: A reboot, a new container or a clean-up job empties the system's temporary folder.
    remedy: Keep the checkpoint beside the output, or in the user's state folder.
  unguarded-side-effect:
    result: warn
    summary: a replayed step sends or charges again
    detail: A step that is run again on resume sends a message or takes a payment, with no idempotency key or receipt.
    remedy: Pass an idempotency key made from the run and the item, or record a receipt and test it first.
  resumes-cancelled:
    result: warn
    summary: recovery restarts cancelled runs
    detail: The recovery loop selects runs that their user asked to stop, and starts them again.
    remedy: Finish the cancellation at start-up, and select only queued and running runs.
  dangling-tool-call:
    result: warn
    summary: a tool call is saved without its result
    detail: >-
      The transcript is stored after the model asks for a tool and before the tool answers. The resume sends it on as it
      is, and providers refuse a tool call that has no result.
    remedy: Save after the tool results are added, or drop or answer the open calls when the transcript is loaded.
  failed-marked-done:
    result: warn
    summary: a failed step is recorded as done
    detail: A step's error is swallowed and its item is recorded like a finished one, so no restart tries it again.
    remedy: Record an item only when its step succeeded, or store the failure under a status that the resume retries.
  own-checkpoint:
    result: pass
    summary: the run saves as it goes and reads that back
    detail: A write between steps leaves the process, and a read of the same store decides what runs.
  framework-store:
    result: pass
    summary: the framework's store is durable and is continued from
    detail: The store outlives the process and is written at each step, and the framework or the code continues from it.
  durable-engine:
    result: pass
    summary: a durable engine records each step
    detail: Each step is a recorded unit, which the engine skips when it replays the workflow.
  covered:
    result: pass
    summary: an outer run that passes covers this one
    detail: This run is reached only from runs that pass. A crash costs one of their steps.
  external-store:
    result: unknown
    summary: the store comes from outside the scanned code
    detail: >-
      A caller, a launcher or configuration chooses the store, so the code does not show whether it is durable. The same
      goes for a library that no rule covers, and for the workspace of a coding agent that each pass starts afresh.
  external-hook:
    result: unknown
    summary: a per-step hook comes from outside the scanned code
    detail: Each step's result is handed to a function that the caller supplies, which may save it.
  incomplete:
    result: unknown
    summary: the search stopped short of an answer
    detail: >-
      The run's progress goes to, and its steps are chosen by, code that the scan could not follow: a module of the
      project that was not found, a client that is handed the stored transcript and may send it back, or more calls,
      parameters and fields than one search follows. The trace ends where the search stopped.
  single-step:
    result: skip
    summary: one step only
    detail: One step, an agent with no tools, or alternatives on branches that exclude each other.
  short:
    result: skip
    summary: too short to need a checkpoint
    detail: >-
      At most two plain model calls by a bound in the source, or a deadline under 10 seconds on the whole run. A
      timeout on each call is no such deadline.
  retry:
    result: skip
    summary: repeats one step until it succeeds
    detail: The loop retries one step or falls back across providers, so it holds no finished work.
  stream:
    result: skip
    summary: reads the chunks of one call
    detail: The loop consumes the chunks or events of one call. That call may be a run of its own.
  poll:
    result: skip
    summary: waits on work that runs elsewhere
    detail: The loop sleeps and asks again. No pass builds on the one before.
  interactive:
    result: skip
    summary: each pass waits for a person
    detail: The loop is a conversation. A tool loop inside it is a run of its own.
  worker:
    result: skip
    summary: each pass serves an independent job
    detail: The loop takes jobs or requests from a queue or socket, which are not steps of one task.
  test-file:
    result: skip
    summary: in a test file
    detail: Tests, stories and fixtures are not judged, unless --include-tests is given.

test-files:
  ["test_*.py", "*_test.py", "conftest.py", "*.test.*", "*.spec.*", "*.stories.*", "*.int.*", "*.e2e.*", "test-*", "e2e-*"]
test-folders: [test, tests, __tests__, e2e, fixtures, __fixtures__, __mocks__]
