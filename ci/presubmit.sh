#!/usr/bin/env bash
# Runs every test and every check. The last line counts the test cases and the checks.
# Targets, if any are given, stand for the whole source tree and the CUDA backend.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

TFCI_OUTPUT_DIR=$(mktemp -d)
trap 'rm -rf "$TFCI_OUTPUT_DIR"' EXIT
export TFCI_OUTPUT_DIR TFCI=${TFCI:+$TFCI,}linux_x86
reports=(nonpip.json packaging.json wheel.json lint.xml)

# Each step runs even if an earlier one failed. A missing report counts as a failure.
mkdir "$TFCI_OUTPUT_DIR/reports"
ci/official/pycpp.sh "$@"
ci/official/wheel.sh //tensorflow:package_test //tensorflow/tools/api:listing_test
if (($# == 0)); then
  TFCI=$TFCI,cuda_no_gpu ci/official/pycpp.sh
  reports+=(cuda_no_gpu.json)
fi
./tools/lint --report "$TFCI_OUTPUT_DIR/reports/lint.xml"
./tools/bazel shutdown
python3 -m tools.checks.results "${reports[@]/#/$TFCI_OUTPUT_DIR/reports/}"
