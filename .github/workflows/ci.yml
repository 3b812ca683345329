name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container:
      image: node:20-bookworm
      # The sandbox tests make namespaces, and the process tests need orphans to be reaped.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run

  # Builds only. Publishing is done by hand, by someone with rights to the names.
  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: check
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Binaries
        run: |
          for target in {x86_64,aarch64}-{unknown-linux-gnu,apple-darwin} x86_64-pc-windows-msvc; do
            deno task compile --target "$target"
          done
      - name: Test the Linux binary
        run: |
          export TOOLCLAD_TEST_COMMAND="[\"$PWD/dist/toolclad-x86_64-unknown-linux-gnu\"]"
          CI=false deno test -A --no-check tests/e2e/run_test.ts tests/e2e/network_test.ts
      - name: npm package
        run: deno task build:npm && npm pack ./npm --pack-destination dist
      - name: JSR package
        run: deno publish --dry-run
      - uses: actions/upload-artifact@v4
        with:
          name: toolclad-${{ github.ref_name }}
          path: dist
