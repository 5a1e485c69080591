#!/usr/bin/env bash
# Usage: tidy.sh BUILD_FOLDER JOBS
# Runs clang-tidy on every translation unit of a configured build.
set -euo pipefail

# Clang cannot read GCC's precompiled header, so it gets a database without it.
database=$1/tidy
mkdir -p "$database"
sed -E 's/ -Winvalid-pch -include [^ ]*cmake_pch.hxx//' "$1/compile_commands.json" >"$database/compile_commands.json"

sed -nE 's/^ *"file": "(.*\.(cpp|cxx))",?$/\1/p' "$database/compile_commands.json" | grep -v cmake_pch | sort -u | tr '\n' '\0' |
  xargs -0 -n 1 -P "$2" clang-tidy -p "$database" --quiet --extra-arg=-fno-caret-diagnostics \
    --extra-arg=-Wno-unknown-warning-option
