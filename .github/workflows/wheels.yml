# Builds a wheel on each system, runs the tests with it there, and publishes a tag such as v0.3.0 to PyPI.
name: Wheels

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  wheel:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
          - runner: ubuntu-24.04-arm
          - runner: windows-2025 # setup.py fetches Zig, and does not use Microsoft's compiler.
          - runner: macos-15
          - runner: macos-15-intel
            # These tests need PyTorch, which is no longer made for Intel Macs.
            without: >-
              --ignore tests/corpus/parsing --ignore tests/cluster/test_stages.py
              --ignore tests/vectors/test_targets.py --ignore tests/test_examples.py
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install "pip>=25.1" "cibuildwheel>=4.4,<5"
      - run: python -m cibuildwheel --output-dir wheelhouse
      - name: Run the tests with the wheel unpacked over the checkout
        env:
          WITHOUT: ${{ matrix.without }}
        run: |
          python -m pip install wheelhouse/*.whl --group test
          python -m zipfile --extract wheelhouse/*.whl .
          read -ra without <<<"$WITHOUT"
          python -m pytest -n auto --dist loadfile "${without[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.runner }}
          path: wheelhouse/*.whl
          if-no-files-found: error

  source:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install build && python -m build --sdist
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: ls "dist/syntactic_w2v-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-source
          path: dist/*.tar.gz
          if-no-files-found: error

  publish:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: [wheel, source]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write # PyPI trusts this workflow's identity, so no token is stored.
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
