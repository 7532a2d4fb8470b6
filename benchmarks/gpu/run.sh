#!/usr/bin/env bash
# benchmarks/gpu/run.sh [FILTER]: builds the GPU benchmark, and writes build/gpu-peers.json.
# With --build-only, needs no GPU. cargo fetches the pinned sppark.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools/setup.sh build
. tools/env.sh
[[ -n ${CUDACXX:-} ]] || command -v nvcc >/dev/null || { tools/setup.sh cuda && . tools/env.sh; }

sppark=$(cargo metadata --locked --format-version 1 --manifest-path benchmarks/gpu/sppark/Cargo.toml |
    python3 -c 'import json, sys
print(next(p["manifest_path"] for p in json.load(sys.stdin)["packages"] if p["name"] == "sppark"))')
tools/build.sh build -DGOLDLEAF_CUDA=ON "-DSPPARK=$(dirname "$sppark")/sppark"
cmake --build build --target gpu-peers --parallel "$(nproc)"
[[ ${1:-} == --build-only ]] || build/gpu-peers "$@" >build/gpu-peers.json
