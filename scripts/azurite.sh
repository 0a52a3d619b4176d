#!/usr/bin/env bash
# Installs Azurite, Microsoft's emulator of Azure Storage, into $ORDO_TEST_AZURITE (default .azurite), for the tests in
# test/backends. It is too large to be a dependency, and later versions need a newer Node.
set -euo pipefail
home=${ORDO_TEST_AZURITE:-$(cd "$(dirname "$0")/.." && pwd)/.azurite}
[[ -f $home/ready ]] && exit

mkdir -p "$home"
npm install --prefix "$home" --ignore-scripts --no-audit --no-fund --loglevel=error azurite@3.35.0
touch "$home/ready"
