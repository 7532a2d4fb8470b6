#!/usr/bin/env bash
# tools/test.sh [SUITE...] builds and runs every suite that this machine can, or those named, and
# ends with what passed, failed and was skipped. The logs are in build/logs.
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/env.sh

(($#)) || set -- c command
tools/setup.sh build test python
tools/build.sh build -DGOLDLEAF_TESTS=ON
mkdir -p build/logs

summary=()
failed=0
for suite; do
    echo "==== $suite"
    status=0 start=$SECONDS log=build/logs/$suite.log
    tools/suite.sh "$suite" 2>&1 | tee "$log" || status=$?
    case $status in
    0) summary+=("$suite: passed in $((SECONDS - start)) s") ;;
    77) summary+=("$suite: $(tail -n 1 "$log")") ;;
    *) summary+=("$suite: FAILED, see $log") failed=1 ;;
    esac
done
echo "==== summary"
printf '%s\n' "${summary[@]}"
exit $failed
