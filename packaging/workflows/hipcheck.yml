name: hipcheck

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  hipcheck:
    runs-on: ubuntu-latest
    # Debian 12 with Rust, where the action can install Clang 22.
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v7
      - name: Configure
        run: |
          # Install your project's compiler and dependencies here too.
          apt-get update && apt-get install -y cmake
          cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - uses: OWNER/hipcheck@v0.1.0
        with:
          build-path: build
