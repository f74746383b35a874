# Builds and tests a binary for each system. A tag such as v1.2.3 also attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runner, so that the binary needs no recent glibc.
          - { runner: ubuntu-22.04, name: cppidx-linux-x86_64 }
          - { runner: macos-15, name: cppidx-macos-arm64 }
          - { runner: windows-2022, name: cppidx-windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      NAME: ${{ matrix.name }}
      RUSTUP_TOOLCHAIN: "1.95"
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --release --locked --no-fail-fast
      - name: Pack
        run: |
          cargo install --locked --path . --root installed
          mkdir "$NAME" packed
          cp -r installed/bin/* README.md LICENSE docs "$NAME"
          "$NAME/cppidx" corpus corpus
          if [ "$RUNNER_OS" = Windows ]; then
              7z a "packed/$NAME.zip" "$NAME"
          else
              tar czf "packed/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: packed/*

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum cppidx-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes cppidx-* SHA256SUMS
