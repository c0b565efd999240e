#!/usr/bin/env bash
# Finds the commit that broke the targets. It works in a clone of its own, so the checkout and its
# uncommitted changes stay as they are. See docs/releasing.md.
#
#   TF_BISECT_GOOD=v1.0 TF_BISECT_BAD=main ci/official/bisect.sh TARGET...

# shellcheck source=ci/official/setup.sh
source "$(dirname "$0")/setup.sh"

commit_named_by() {
  git rev-parse --quiet --verify --end-of-options "${!1:-}^{commit}" ||
    fail "$1 must name a commit, not '${!1:-}'"
}

# Prints how the targets fare at the present commit: works, fails_to_build or fails_its_tests.
outcome() {
  local status=0
  "${bazel[@]}" test "--config=$TFCI_PLATFORM_CONFIG" "${bazel_flags[@]}" -- "${targets[@]}" >&2 ||
    status=$?
  case $status in
    0 | 4) echo works ;; # 4: the targets were built, and none is a test.
    1) echo fails_to_build ;;
    3) echo fails_its_tests ;;
    *) fail "Bazel ended with status $status at $(git rev-parse --short HEAD)" ;;
  esac
}

clean_up() {
  "${bazel[@]}" shutdown || true
  chmod -R u+w "$scratch"
  rm -rf "$scratch"
}

require_locked_dependencies
good=$(commit_named_by TF_BISECT_GOOD)
bad=$(commit_named_by TF_BISECT_BAD)
git merge-base --is-ancestor "$good" "$bad" || fail "TF_BISECT_GOOD must come before TF_BISECT_BAD"

scratch=$(mktemp -d)
git clone --quiet --shared --no-checkout . "$scratch/clone"
cd "$scratch/clone"
bazel=(./tools/bazel "--output_base=$scratch/base")
trap clean_up EXIT

git checkout --quiet --detach "$good"
found=$(outcome)
[[ $found == works ]] || fail "at TF_BISECT_GOOD the target already ${found//_/ }"
git checkout --quiet --detach "$bad"
breakage=$(outcome)
[[ $breakage != works ]] || fail "at TF_BISECT_BAD the target works"

# A commit that is broken in the other way says nothing about this breakage.
verdict=$(LC_ALL=C git bisect start "$bad" "$good")
while [[ $verdict == Bisecting:* ]]; do
  found=$(outcome)
  case $found in
    works) mark=good ;;
    "$breakage") mark=bad ;;
    *) mark=skip ;;
  esac
  verdict=$(LC_ALL=C git bisect "$mark") || fail "$verdict"
done
echo "$verdict"
