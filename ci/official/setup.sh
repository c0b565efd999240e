# shellcheck shell=bash
# Each script sources this first. It applies TFCI, moves to the repository's root, sets
# `bazel_flags` and `targets`, and starts the script again in a container if one is asked for.
set -euo pipefail

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 2
}

# A TFCI_ variable in the caller's environment wins over every file.
apply_settings() {
  local folder=$1 name file files
  local -A given=()
  for name in "${!TFCI_@}"; do given[$name]=${!name}; done
  IFS=, read -ra files <<<"${TFCI:-}"
  for file in defaults "${files[@]}"; do
    [[ $file == */* ]] || file=$folder/$file
    [[ -f $file ]] || fail "TFCI names '${file#"$folder"/}', which is not a file of $folder"
    # shellcheck source=ci/official/envs/defaults
    source "$file"
    for name in "${!given[@]}"; do printf -v "$name" %s "${given[$name]}"; done
  done
}

restart_in_container() {
  local image=$TFCI_CONTAINER_IMAGE name folder flags
  # Apart from the host's cache, whose tools were installed for the host's Python.
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/rillflow/container
  local folders=("$PWD" "$home" "$TFCI_OUTPUT_DIR")
  [[ $TFCI_DISK_CACHE != /* ]] || folders+=("$TFCI_DISK_CACHE")
  read -ra flags <<<"$TFCI_CONTAINER_FLAGS"
  for folder in "${folders[@]}"; do
    mkdir -p "$folder"
    flags+=("--volume=$folder:$folder")
  done
  TFCI_CONTAINER_IMAGE=
  for name in "${!TFCI_@}" "${!TF_BISECT_@}" "${!RILLFLOW_@}"; do
    export "${name?}"
    flags+=("--env=$name")
  done
  exec "$TFCI_CONTAINER_PROGRAM" run --rm --init "--user=$(id -u):$(id -g)" "--workdir=$PWD" \
    "--env=HOME=$home" --env=USER=rillflow "${flags[@]}" "$image" "ci/official/$(basename "$0")" "$@"
}

scripts=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
apply_settings "$scripts/envs"
cd "$scripts/../.."
TFCI_OUTPUT_DIR=$(realpath -m "$TFCI_OUTPUT_DIR")

read -ra bazel_flags <<<"$TFCI_BAZEL_FLAGS"
bazel_flags+=("--repo_env=HERMETIC_PYTHON_VERSION=$TFCI_PYTHON_VERSION")
case $TFCI_DISK_CACHE in
  user) ;;
  none) bazel_flags+=(--disk_cache=) ;;
  *)
    TFCI_DISK_CACHE=$(realpath -m "$TFCI_DISK_CACHE")
    bazel_flags+=("--disk_cache=$TFCI_DISK_CACHE")
    ;;
esac

targets=("$@")
(($#)) || read -ra targets <<<"$TFCI_TARGETS"

[[ -z $TFCI_CONTAINER_IMAGE ]] || restart_in_container "$@"

# Bazel's own Python has the locked packages, and no others.
require_locked_dependencies() {
  [[ $TFCI_DEPENDENCIES == locked ]] ||
    fail "only wheel.sh can test with the $TFCI_DEPENDENCIES dependencies"
}

# Usage: run_tests NAME ARGUMENT... Bazel's events go to reports/NAME.json in the output folder.
run_tests() {
  mkdir -p "$TFCI_OUTPUT_DIR/reports"
  ./tools/bazel test --keep_going "--build_event_json_file=$TFCI_OUTPUT_DIR/reports/$1.json" \
    "${bazel_flags[@]}" "${@:2}"
}
