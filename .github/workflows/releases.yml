name: LLVM releases

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: scripts/install-tools
      - run: cargo test --locked
      - run: scripts/lint

  supported:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        release: [14, 15, 16, 17, 18, 19, 20, 21, 22]
    steps:
      - uses: actions/checkout@v4
      - run: ci/test-release ${{ matrix.release }}

  upcoming:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        version: [newest, trunk]
    env:
      GH_TOKEN: ${{ github.token }}
      RANDOM_KERNELS: 200
    steps:
      - uses: actions/checkout@v4
      - run: scripts/install-tools
      - name: Test the newest release
        if: matrix.version == 'newest'
        run: |
          tag=$(gh release view --repo llvm/llvm-project --json tagName --jq .tagName)
          version=${tag#llvmorg-}
          ci/test-release "${version%%.*}"
      - name: Test trunk
        if: matrix.version == 'trunk'
        run: |
          versions=$(gh api -H 'Accept: application/vnd.github.raw' repos/llvm/llvm-project/contents/cmake/Modules/LLVMVersion.cmake)
          LLVM_TRUNK=$(grep -oP 'set\(LLVM_VERSION_MAJOR \K\d+' <<<"$versions")
          export LLVM_TRUNK
          ci/test-release "$LLVM_TRUNK"
