# Files are matched by name, since pre-commit has no type for `.hip`. Few processes get them, to share their headers.
- id: hipcheck
  name: hipcheck
  description: Find host/device mistakes in HIP and CUDA C++. Builds hipcheck, which needs Rust and LLVM 22.
  entry: packaging/pre-commit-hook
  language: script
  files: &sources '(?i)\.(hip|cu|cuh|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|inc|inl|ipp|tcc|tpp|txx)$'
  require_serial: true

- id: hipcheck-system
  name: hipcheck
  description: Find host/device mistakes in HIP and CUDA C++, with the hipcheck on PATH.
  entry: hipcheck
  language: system
  files: *sources
  require_serial: true
