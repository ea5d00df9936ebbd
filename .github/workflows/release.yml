# Builds a wheel and a binary for each system, tests them there, and keeps them with the run. It publishes nothing.
name: release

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
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc, suffix: .exe }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup toolchain install stable --profile minimal && rustup default stable

      - name: Test the engine and the pinned searches on this processor
        run: cargo test --locked -p anygame-engine -p anygame-players

      - name: Build and try the binary
        run: |
          cargo build --locked --release
          target/release/anygame solve tictactoe
          mkdir dist
          cp "target/release/anygame${{ matrix.suffix }}" .
          tar -czf "dist/anygame-${{ matrix.target }}.tar.gz" "anygame${{ matrix.suffix }}" LICENSE README.md docs
          rm "anygame${{ matrix.suffix }}"

      # On Linux this runs in a container, which must not reuse what was linked against a newer C library.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --strip --out dist --target-dir target/wheel

      - name: Test the wheel
        run: |
          wheels=(dist/*.whl)
          python -m pip install "${wheels[0]}[gymnasium,pettingzoo]" pytest
          python -m pytest

      - uses: actions/upload-artifact@v4
        with:
          name: anygame-${{ matrix.target }}
          path: dist
          if-no-files-found: error
