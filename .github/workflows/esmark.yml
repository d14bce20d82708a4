# Tests every change, gates a pull request on speed, and keeps main's results on the
# branch `history`, from which it publishes the dashboard with GitHub Pages.
name: esmark

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: ./bazelw test //... --keep_going

  # Both builds take turns on one runner, so its hardware and its drift do not matter.
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - name: Build the base, then the merge
        run: |
          git checkout --quiet "$GITHUB_SHA^1"
          ./bazelw build //:esmark
          cp -L bazel-bin/esmark "$RUNNER_TEMP/base"
          git checkout --quiet "$GITHUB_SHA"
          ./bazelw build //:esmark
          ./bazelw shutdown
      - name: Gate
        run: >
          bazel-bin/esmark bench --filter 'throughput/*' --gate --gate-time 3m
          --vs "cmd:$RUNNER_TEMP/base serve" --commit "$GITHUB_SHA" --out gate
      - if: ${{ !cancelled() && hashFiles('gate/result.json') != '' }}
        run: bazel-bin/esmark report gate --format markdown >>"$GITHUB_STEP_SUMMARY"

  # It has no concurrency group, because GitHub cancels all but one waiting job of a group.
  history:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          ./bazelw build //:esmark
          python=$(python3 tools/toolchain/prefixes.py python)/bin/python
          echo "ESMARK_PYTHON=$python" >>"$GITHUB_ENV"
          ./bazelw shutdown
      # A failed run belongs in the history too, so the job fails only at its end.
      - name: Qualify, and pair with transformers
        id: measure
        continue-on-error: true
        run: |
          labels=(--commit "$GITHUB_SHA" --testbed github)
          status=0
          bazel-bin/esmark qualify "${labels[@]}" --out new/qualify || status=$?
          bazel-bin/esmark bench "${labels[@]}" --filter 'latency/*/50' \
            --vs transformers --no-tuning --out new/paired || status=$?
          exit "$status"
      - name: Keep the results
        run: tools/keep_history.sh new history "$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
      - if: steps.measure.outcome == 'failure'
        run: exit 1

  # Cancelling a waiting one loses nothing, since each draws the newest history.
  dashboard:
    needs: history
    if: ${{ !cancelled() && github.event_name == 'push' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    concurrency: dashboard
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - run: ./bazelw build //:esmark
      - uses: actions/checkout@v4
        with:
          ref: history
          path: history
      - name: Draw the dashboard
        run: |
          mkdir site
          bazel-bin/esmark report history -o site/index.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - id: pages
        uses: actions/deploy-pages@v4
