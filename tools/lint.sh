#!/usr/bin/env bash
# tools/lint.sh [CHECK...] runs the formatters, linters and type checkers: all, or those named.
# tools/lint.sh --fix formats the code.
set -euo pipefail
cd "$(dirname "$0")/.."
tools/setup.sh lint python
. tools/env.sh

each() { git ls-files -z --cached --others --exclude-standard -- "${@:2}" | xargs -0r bash -c "$1"' "$@"' -; }
each_crate() {
    local manifest
    for manifest in $(git ls-files 'Cargo.lock' '*/Cargo.lock'); do
        (cd "$(dirname "$manifest")" && "$@")
    done
}
c_files=('*.c' '*.h' '*.cc' '*.cpp' '*.cu' '*.cuh')

check_format() {
    each 'clang-format --dry-run --Werror' "${c_files[@]}"
    ruff format --check --quiet
    each_crate cargo fmt --all --check
}

check_scripts() {
    each 'shellcheck --external-sources' '*.sh' .ci/run
    ruff check --quiet
    python tools/generate_constants.py --check
    each 'mypy --strict --no-error-summary' '*.py' ':!:tests/'
}

check_tidy() {
    tools/setup.sh build test mpi clang
    CC=clang cmake -S . -B build/tidy -DGOLDLEAF_TESTS=ON -DGOLDLEAF_CUDA=OFF >/dev/null
    sed -n 's/^ *"file": "\(.*\.c\)",\?$/\1/p' build/tidy/compile_commands.json | sort -u |
        xargs -d '\n' -n 4 -P "$(nproc)" clang-tidy --quiet -p build/tidy \
            --extra-arg=-fno-caret-diagnostics
}

if [[ ${1:-} == --fix ]]; then
    each 'clang-format -i' "${c_files[@]}"
    ruff check --quiet --select I --fix
    ruff format --quiet
    each_crate cargo fmt --all
    exit
fi

(($#)) || set -- format scripts tidy
for check; do
    echo "lint: $check"
    "check_$check"
done
