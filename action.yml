name: ax-audit
description: Find agent runs whose finished work would not survive an interruption.
branding:
  icon: rotate-ccw
  color: blue

inputs:
  path:
    description: The file or folder to report on.
    default: .
  format:
    description: One of github, sarif, markdown, html, json, gitlab, text and concise.
    default: github
  output:
    description: A file to write the report to, in place of the log.
    default: ""
  args:
    description: More flags, split at white space, such as `--diff origin/main`.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install ax-audit
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the checked-out code off the import path.
      run: |
        venv="$RUNNER_TEMP/ax-audit"
        bin="$venv/bin"
        if [ "$RUNNER_OS" = Windows ]; then bin="$venv/Scripts"; fi
        "$PYTHON" -I -m venv "$venv"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$bin/python" >> "$GITHUB_OUTPUT"

    - name: Run ax-audit
      shell: bash
      # Inputs arrive as variables, so that the shell never reads them as code.
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        set -o noglob
        "$PYTHON" -I -m ax_audit scan --format "$INPUT_FORMAT" ${INPUT_OUTPUT:+--output "$INPUT_OUTPUT"} \
          $INPUT_ARGS -- "$INPUT_PATH"
