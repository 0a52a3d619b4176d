#!/usr/bin/env bash
# Installs Node for Windows and a Wine prefix into $ORDO_TEST_WINE, for the tests in test/windows.
# Needs micromamba. Installs Wine from Debian if it is missing, which needs root.
set -euo pipefail
# Not inside the project: a prefix holds a link to /, which tools that walk the project would follow.
home=${ORDO_TEST_WINE:-${TMPDIR:-/tmp}/ordo-test-wine}

if ! command -v wine >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends wine wine64 >/dev/null
fi
[[ -f $home/ready ]] && exit

rm -rf "$home"
micromamba create -q -y -p "$home/node" --platform win-64 --no-deps -c conda-forge nodejs=20
export WINEPREFIX=$home/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml='
wineboot -i
winecfg -v win10
wineserver -w
touch "$home/ready"
