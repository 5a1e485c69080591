#!/usr/bin/env bash
# Installs the JDKs that the tests run on, besides the one on PATH, from conda-forge.
set -euo pipefail

runtimes=$(realpath --canonicalize-missing "${VMSCOPE_RUNTIMES:-$(dirname "$0")/../.runtimes}")
for version in 8 11 21 25; do
  prefix=$runtimes/jdk$version
  [[ -x $prefix/bin/java ]] && continue
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba and run this again, or put a JDK $version at $prefix." >&2
    exit 1
  fi
  echo "Installing JDK $version at $prefix" >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "openjdk=$version"
done
