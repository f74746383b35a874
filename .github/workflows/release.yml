# Builds and tests the packages for each system. A tag such as v1.2.3 also attaches them to a draft release.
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

env:
  REPOSITORY: https://github.com/${{ github.repository }}

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Check that the tag is the version, which the links to the release hold
        if: github.ref_type == 'tag'
        run: grep -qF "version = \"${GITHUB_REF_NAME#v}\"" <(head -n 5 Cargo.toml)
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python pack --repository "$REPOSITORY"
      - name: Run the packed program
        run: |
          python -m pip install --no-index dist/*.whl
          cppidx corpus corpus
          npm install --offline --no-save --prefix "$RUNNER_TEMP" ./dist/*.tgz
          "$RUNNER_TEMP/node_modules/.bin/cppidx" --version
      # The last job writes these for all systems.
      - run: rm dist/server.json dist/cppidx-[0-9]*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*
      - run: cargo test --locked --no-fail-fast

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
          path: dist
      - run: python3 pack --gather --repository "$REPOSITORY"
      - working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum cppidx-* server.json >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes cppidx-* server.json SHA256SUMS
