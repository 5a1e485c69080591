#!/usr/bin/env bash
# Usage: tidy.sh BUILD_FOLDER JOBS
# Runs clang-tidy on every source file of a configured build.
set -euo pipefail

# Clang cannot read GCC's precompiled header, so it gets a database without it.
database=$1/tidy
mkdir -p "$database"
sed -E 's/ -Winvalid-pch -include [^ ]*cmake_pch.hxx//' "$1/compile_commands.json" >"$database/compile_commands.json"

find agents bench hsdis src tests -name '*.cpp' -print0 |
  xargs -0 -n 1 -P "$2" clang-tidy -p "$database" --quiet --extra-arg=-fno-caret-diagnostics \
    --extra-arg=-Wno-unknown-warning-option
