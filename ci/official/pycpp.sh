#!/usr/bin/env bash
# Runs the Python and C++ tests on the source tree. See docs/releasing.md.
#
#   TFCI=py313,linux_x86 ci/official/pycpp.sh [TARGET...]

# shellcheck source=ci/official/setup.sh
source "$(dirname "$0")/setup.sh"

require_locked_dependencies
run_tests "$TFCI_SOURCE_CONFIG" "--config=$TFCI_SOURCE_CONFIG" -- "${targets[@]}"
