# Tests on the three systems. A tag such as v0.5.0 also builds the release files, runs each on its
# own system, and attaches them to a draft release. Nothing goes to a registry.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      # Some tests compare the program's output with files of the checkout.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - run: cargo test --locked

  build:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64
      - run: scripts/dist.sh dist
      - run: scripts/test-dist.sh dist
      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist

  run:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-gnu }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Run Intel programs on Apple silicon
        if: matrix.target == 'x86_64-apple-darwin'
        run: sudo softwareupdate --install-rosetta --agree-to-license
      - name: Count with the archive and with the wheel
        env:
          TARGET: ${{ matrix.target }}
        run: |
          python -c 'import shutil, sys; shutil.unpack_archive(sys.argv[1])' dist/queens-*-"$TARGET".*
          cd queens-*-"$TARGET"
          test "$(./queens 16 --checkpoint 16.ckpt)" = 14772512
          # pip takes the wheel of the machine's own CPU.
          if [ "$TARGET" = x86_64-apple-darwin ]; then exit 0; fi
          python -m pip install --no-index --find-links ../dist queens-cli
          test "$(queens 12)" = 14200

  release:
    needs: run
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
