#!/usr/bin/env bash
# Runs the GPU tests and then the GPU benchmark on a wheel, with neither Bazel nor a network.
#
#   ci/gpu.sh WHEEL [PYTEST_OPTION...]
#
# python3 needs pytest, the wheel's requirements and those of its `cuda` extra, SciPy and mpmath.
# PROCESSES says how many run the tests, and BENCHMARK=0 leaves the benchmark out.
set -uo pipefail
wheel=$(realpath "${1:?usage: ci/gpu.sh WHEEL [PYTEST_OPTION...]}")
shift
cd "$(dirname "$0")/.." || exit
processes=${PROCESSES:-8}
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

# The tests go where they lie in the repository, among the wheel's files.
python3 -m zipfile -e "$wheel" "$root" || exit
find pyproject.toml tensorflow -type f \( -name pyproject.toml -o -name '*_test.py' \
  -o -path '*/testdata/*' -o -path '*/testing/*' \
  -o -path '*/benchmarks/*' \) -exec cp --parents -t "$root" {} + || exit
cd "$root" || exit
export PYTHONPATH="$root${PYTHONPATH:+:$PYTHONPATH}" PYTHONUNBUFFERED=1
python3 -m tensorflow.doctor

tests=tensorflow/core/cuda/testing
status=0
jobs=()
for ((shard = 0; shard < processes; shard++)); do
  SHARD=$shard/$processes timeout 390 python3 -m pytest -q --tb=short "$tests" "$@" \
    --ignore="$tests/nvrtc_test.py" --ignore="$tests/survey_test.py" >"shard-$shard.log" 2>&1 &
  jobs+=($!)
done
for job in "${jobs[@]}"; do
  wait "$job" || status=1
done
cat shard-*.log
tail -qn1 shard-*.log

if [[ ${BENCHMARK:-1} != 0 ]]; then
  timeout 180 python3 -m tensorflow.benchmarks.gpu || status=1
fi
exit $status
