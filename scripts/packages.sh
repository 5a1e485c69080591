#!/usr/bin/env bash
# Usage: packages.sh check|install build|test|lint...
# Finds the Debian packages that are missing for the given purposes, and names or installs them.
set -euo pipefail

# PACKAGE:PROGRAM is not needed if the program is on PATH, wherever it came from.
declare -A needs=(
  [build]="g++ cmake:cmake ninja-build:ninja pkg-config:pkg-config nodejs:node npm:npm ca-certificates
    default-jdk-headless:javac libboost1.81-dev libcli11-dev libdw-dev libelf-dev libfmt-dev libgmock-dev
    libgtest-dev libminizip-dev librapidcheck-dev libzstd-dev libzydis-dev nlohmann-json3-dev zlib1g-dev"
  [test]="binutils:objdump chromium:chromium libh2-java openjdk-17-source"
  [lint]="clang-format:clang-format clang-tidy:clang-tidy"
)

is_present() {
  if [[ $1 == *:* ]]; then
    command -v "${1#*:}" >/dev/null
  else
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
  fi
}

# Elsewhere the packages have other names, and CMake says what it cannot find.
grep -qsx VERSION_CODENAME=bookworm /etc/os-release || exit 0

action=$1
missing=()
for purpose in "${@:2}"; do
  for need in ${needs[$purpose]}; do
    is_present "$need" || [[ " ${missing[*]} " == *" ${need%:*} "* ]] || missing+=("${need%:*}")
  done
done
((${#missing[@]} > 0)) || exit 0

if [[ $action == check ]]; then
  echo "These Debian packages are missing: ${missing[*]}" >&2
  echo "Run \`scripts/packages.sh install ${*:2}\`, or \`make demo\` or \`make test\`, which do that first." >&2
  exit 1
fi

echo "Installing ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120)
((EUID == 0)) || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
