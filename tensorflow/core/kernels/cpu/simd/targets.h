// The instruction sets for which kernels are compiled, of which one is chosen at run time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rillflow {

// Those that this CPU can run, the best first: some of "AVX3", "AVX2" and "SSE2" on x86.
std::vector<std::string> SimdTargets();

std::string CurrentSimdTarget();

// Makes kernels use one of SimdTargets(), or the best again if `name` is empty. It is meant for
// tests: no kernel may be running, and loops that were looked up before keep their target.
void ForceSimdTarget(std::string_view name);

// Calls body(name) with each target forced in turn.
template <typename Body>
void ForEachSimdTarget(const Body& body) {
  for (const std::string& name : SimdTargets()) {
    ForceSimdTarget(name);
    body(name);
  }
  ForceSimdTarget("");
}

}  // namespace rillflow
