- id: ax-audit
  name: ax-audit
  description: Report agent runs in the given files whose finished work would not survive an interruption.
  entry: ax-audit scan
  language: python
  files: \.(py|ipynb|[cm]?[jt]s|[jt]sx|vue|svelte)$
  require_serial: true

- id: ax-audit-new
  name: ax-audit (new findings)
  description: Report the findings that this commit introduces, in any file.
  entry: ax-audit scan --diff HEAD --tracked-only
  language: python
  pass_filenames: false
  # A commit that only deletes a file can expose a run too, and pre-commit passes no deleted files.
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
