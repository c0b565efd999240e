#include "tensorflow/core/kernels/cpu/simd/targets.h"

#include "hwy/targets.h"
#include "tensorflow/core/platform/errors.h"

namespace rillflow {
namespace {

// Highway gives each target a bit, and the better ones the lower bits.
int64_t BestOf(int64_t targets) { return targets & -targets; }

// Remembered, because Highway reports only the forced target while there is one.
int64_t UsableTargets() {
  static const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  return usable;
}

int64_t forced_target = 0;

int64_t TargetNamed(std::string_view name) {
  for (int64_t rest = UsableTargets(); rest != 0; rest -= BestOf(rest)) {
    if (name == hwy::TargetName(BestOf(rest))) return BestOf(rest);
  }
  Throw(Mistake::kValue, "the SIMD target must be one of ", StrJoin(SimdTargets()), ", but is '",
        name, "'");
}

}  // namespace

std::vector<std::string> SimdTargets() {
  std::vector<std::string> names;
  for (int64_t rest = UsableTargets(); rest != 0; rest -= BestOf(rest)) {
    names.push_back(hwy::TargetName(BestOf(rest)));
  }
  return names;
}

std::string CurrentSimdTarget() {
  return hwy::TargetName(forced_target ? forced_target : BestOf(UsableTargets()));
}

void ForceSimdTarget(std::string_view name) {
  forced_target = name.empty() ? 0 : TargetNamed(name);
  hwy::SetSupportedTargetsForTest(forced_target);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace rillflow
