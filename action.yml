name: bbc
description: Check the types, shapes and requirements of ONNX models
branding: {icon: check-circle, color: blue}

inputs:
  paths:
    description: The files and folders to check, one on each line
    default: .
  args:
    description: Further flags of `bbc check`, split at white space
    default: ""
  sarif:
    description: A file to write the findings to, in place of annotations
    default: ""

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      # hashFiles reads only the workspace.
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find CMake* cmake dependencies.ini include proto pyproject.toml python src tools \
          -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "hash=${hash%% *}" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/bbc
        key: bbc-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - id: python
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-python@v6
      with: {python-version: "3.11", update-environment: false}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m pip install --quiet --upgrade --target "$RUNNER_TEMP/bbc" "$GITHUB_ACTION_PATH"
    # Saved here, since a job that fails saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/bbc
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
      run: |
        echo "$RUNNER_TEMP/bbc/bin" >>"$GITHUB_PATH"
        mapfile -t paths < <(grep . <<<"$PATHS")
        mapfile -t flags < <(grep -o '[^[:space:]]\+' <<<"$ARGS")
        check() { "$RUNNER_TEMP/bbc/bin/bbc" check "${flags[@]}" --format "$1" -- "${paths[@]}"; }
        if [[ $SARIF ]]; then check sarif >"$SARIF"; else check github; fi
