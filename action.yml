name: hipcheck
description: Find host/device mistakes in HIP and CUDA C++
branding:
  icon: cpu
  color: red

inputs:
  build-path:
    description: The folder of compile_commands.json. By default hipcheck looks for it.
    default: ""
  args:
    description: More flags for hipcheck, one argument a line.
    default: ""
  format:
    description: "`sarif` uploads to code scanning; `github` annotates the pull request."
    default: sarif
  category:
    description: Tells several checks of one commit apart in code scanning.
    default: hipcheck
  shard:
    description: K/N. Write hipcheck-shard-K-of-N.bin in place of a report.
    default: ""
  merge:
    description: A folder of shard files to report on.
    default: ""
  install-only:
    description: Put hipcheck on PATH and check nothing.
    default: "false"

outputs:
  status:
    description: hipcheck's exit status.
    value: ${{ steps.check.outputs.status }}

# Inputs reach the shell only as variables, never as script text.
runs:
  using: composite
  steps:
    - name: Install LLVM, unless hipcheck is there
      id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/prepare"'

    - if: steps.prepare.outputs.key != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.folder }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Build hipcheck
      id: build
      if: steps.prepare.outputs.key != ''
      shell: bash
      env:
        FOLDER: ${{ steps.prepare.outputs.folder }}
      run: |
        if [[ ! -x $FOLDER/bin/hipcheck ]]; then
          cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$FOLDER"
          echo built=true >>"$GITHUB_OUTPUT"
        fi
        echo "$FOLDER/bin" >>"$GITHUB_PATH"

    # `actions/cache` itself saves only if the job passes, and findings fail it.
    - if: always() && steps.build.outputs.built != ''
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.folder }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Check
      id: check
      if: inputs.install-only != 'true'
      shell: bash
      env:
        BUILD_PATH: ${{ inputs.build-path }}
        ARGS: ${{ inputs.args }}
        FORMAT: ${{ inputs.format }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/check"'

    - if: steps.check.outputs.sarif != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: ${{ inputs.category }}

    - name: Give the verdict
      if: inputs.install-only != 'true'
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
