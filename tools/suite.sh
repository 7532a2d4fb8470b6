#!/usr/bin/env bash
# tools/suite.sh NAME runs one suite of tests on the build that tools/test.sh made. If this
# machine cannot run it, the last line says why, and the exit status is 77.
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/env.sh

run_ctest() { ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)"; }

case $1 in
c) run_ctest build ;;
command) pytest tests/cli ;;
*) echo "there is no suite named '$1'" && exit 2 ;;
esac
