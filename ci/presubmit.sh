#!/usr/bin/env bash
# Runs every test and every check. The last line counts the test cases and the checks.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT

# Each step runs even if an earlier one failed. A missing report counts as a failure.
./tools/bazel test --config=cpu //... --keep_going --build_event_json_file="$reports/events.json"
./tools/bazel test --config=cuda_no_gpu //... --keep_going \
  --build_event_json_file="$reports/cuda_events.json"
./tools/bazel shutdown
./tools/lint --report "$reports/lint.xml"
python3 -m tools.checks.results "$reports"/{events.json,cuda_events.json,lint.xml}
