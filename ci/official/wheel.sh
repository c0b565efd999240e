#!/usr/bin/env bash
# Builds the wheel and the C tarball, and leaves them in the output folder if they pass their
# checks. The targets are the tests to run against the installed wheel. See docs/releasing.md.
#
#   TFCI=py313,linux_x86 ci/official/wheel.sh [TARGET...]

# shellcheck source=ci/official/setup.sh
source "$(dirname "$0")/setup.sh"

[[ $TFCI_WHEEL_PLATFORM ]] || fail "$TFCI_PLATFORM_CONFIG has no wheel; pycpp.sh runs its tests"

packaging=tensorflow/tools
platform=--config=$TFCI_PLATFORM_CONFIG
scratch=$(mktemp -d)
python=$scratch/environment/bin/python3
unverified=()
trap 'rm -rf "$scratch" "${unverified[@]}"' EXIT

constraints() {
  case $TFCI_DEPENDENCIES in
    locked) grep -o '^[^ #]*==[^ ]*' "third_party/python/requirements_lock_${TFCI_PYTHON_VERSION/./_}.txt" ;;
    oldest) cat ci/official/oldest_constraints.txt ;;
    newest) ;;
    *) fail "TFCI_DEPENDENCIES must be locked, oldest or newest, not '$TFCI_DEPENDENCIES'" ;;
  esac
}

# Usage: deliver FILE NAME
deliver() {
  unverified+=("$TFCI_OUTPUT_DIR/$2" "$TFCI_OUTPUT_DIR/$2.sha256")
  install -m 644 "$1" "$TFCI_OUTPUT_DIR/$2"
  (cd "$TFCI_OUTPUT_DIR" && sha256sum "$2" >"$2.sha256")
}

constraints >"$scratch/constraints.txt"

# These tests have auditwheel confirm the tag, and check the size, the licences and the exports.
run_tests packaging "$platform" --test_tag_filters=packaging --nobuild_tests_only -- \
  "//$packaging/pip_package:all" "//$packaging/lib_package:all"
wheels=("bazel-bin/$packaging/pip_package/wheel_house/"*"-$TFCI_WHEEL_PLATFORM.whl")
[[ -f ${wheels[0]} ]] || fail "the build made no wheel for $TFCI_WHEEL_PLATFORM"
wheel=$(basename "${wheels[0]}")
IFS=- read -r _ version _ <<<"$wheel"
deliver "${wheels[0]}" "$wheel"
deliver "bazel-bin/$packaging/lib_package/libtensorflow.tar.gz" \
  "libtensorflow-$version-$TFCI_WHEEL_PLATFORM.tar.gz"

# At first the environment has nothing but what the wheel asks for.
hermetic=$(python3 -m tools.toolchain.environments "python-$TFCI_PYTHON_VERSION")
"$hermetic/bin/python3" -I -m venv --without-pip "$scratch/environment"
"$hermetic/bin/python3" -I -m pip --python "$python" install --quiet --only-binary=:all: \
  --constraint "$scratch/constraints.txt" "$TFCI_OUTPUT_DIR/$wheel"
"$python" -I ci/official/first_use.py

# Then it also sees pytest and the tests' other packages, behind its own.
packages=lib/python$TFCI_PYTHON_VERSION/site-packages
echo "$hermetic/$packages" >"$scratch/environment/$packages/test_tools.pth"
RILLFLOW_WHEEL_PYTHON=$python run_tests wheel --config=wheel "$platform" -- "${targets[@]}"

printf '%s\n' "${unverified[@]}"
unverified=()
