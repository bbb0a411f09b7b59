name: hipcheck

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read

env:
  # Install your project's compiler and dependencies here too.
  CONFIGURE: |
    apt-get update && apt-get install -y cmake
    cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

jobs:
  # Fills the cache, since the shards and the merge must run one build of hipcheck.
  install:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    steps:
      - uses: OWNER/hipcheck@v0.1.0
        with:
          install-only: true

  shard:
    needs: install
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - run: sh -ec "$CONFIGURE"
      - uses: OWNER/hipcheck@v0.1.0
        with:
          build-path: build
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: hipcheck-shard-${{ matrix.shard }}
          path: hipcheck-shard-*.bin
          overwrite: true
          retention-days: 1

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
      - run: sh -ec "$CONFIGURE"
      - uses: actions/download-artifact@v8
        with:
          pattern: hipcheck-shard-*
          merge-multiple: true
          path: shards
      - uses: OWNER/hipcheck@v0.1.0
        with:
          merge: shards
