// Matching and replacing with RE2. The "Static" ops take as attributes what the others take as
// inputs.
#include <algorithm>
#include <memory>
#include <vector>

#include "re2/re2.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

constexpr size_t kCachedPatterns = 16;
constexpr int64_t kStringsPerTask = 64;

// Compiling costs far more than matching a short string, so each thread keeps its latest patterns.
// The result is valid until the thread's next call.
const RE2& Compile(const std::string& pattern) {
  thread_local std::vector<std::unique_ptr<RE2>> recent;
  auto found = std::find_if(recent.begin(), recent.end(),
                            [&](const auto& regex) { return regex->pattern() == pattern; });
  if (found == recent.end()) {
    auto regex = std::make_unique<RE2>(pattern, RE2::Quiet);
    RF_REQUIRE(regex->ok(), "Invalid pattern: ", pattern, ", error: ", regex->error());
    if (recent.size() == kCachedPatterns) recent.pop_back();
    found = recent.insert(recent.end(), std::move(regex));
  }
  std::rotate(recent.begin(), found, found + 1);
  return *recent.front();
}

// Input `i`, or the attribute `name` of an op that has no such input.
const std::string& Setting(const KernelContext& context, int i, std::string_view name) {
  if (i < context.num_inputs()) return *context.input(i).data<std::string>();
  return context.attr(name).as_string();
}

void RegexShape(ShapeContext& context) {
  if (context.num_inputs() > 1) WithRank(context.shape(1), 0, "pattern");
  if (context.num_inputs() > 2) WithRank(context.shape(2), 0, "rewrite");
  SameShapeAsInput(context);
}

void FullMatchCpu(KernelContext& context) {
  const RE2& regex = Compile(Setting(context, 1, "pattern"));
  const auto* texts = context.input(0).data<std::string>();
  bool* matches = context.output().mutable_data<bool>();
  ParallelFor(context.input(0).size(), kStringsPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) matches[i] = RE2::FullMatch(texts[i], regex);
  });
}

void ReplaceCpu(KernelContext& context) {
  const RE2& regex = Compile(Setting(context, 1, "pattern"));
  const std::string& rewrite = Setting(context, 2, "rewrite");
  std::string problem;
  RF_REQUIRE(regex.CheckRewriteString(rewrite, &problem), "Invalid rewrite: ", rewrite,
             ", error: ", problem);
  const bool everywhere = context.attr("replace_global").as_bool();
  const auto* texts = context.input(0).data<std::string>();
  auto* results = context.output().mutable_data<std::string>();
  ParallelFor(context.input(0).size(), kStringsPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      results[i] = texts[i];
      if (everywhere) {
        RE2::GlobalReplace(&results[i], regex, rewrite);
      } else {
        RE2::Replace(&results[i], regex, rewrite);
      }
    }
  });
}

void RegexOp(std::string_view signature, Kernel kernel) {
  Op(signature).Shape(RegexShape).Cpu(std::move(kernel)).NoGrad();
}

RF_OP_FAMILY(RegularExpressions) {
  RegexOp("RegexFullMatch(input: string, pattern: string) -> output: bool", FullMatchCpu);
  RegexOp("StaticRegexFullMatch(input: string; pattern: string) -> output: bool", FullMatchCpu);
  RegexOp(
      "RegexReplace(input: string, pattern: string, rewrite: string; "
      "replace_global: bool = true) -> output: string",
      ReplaceCpu);
  RegexOp(
      "StaticRegexReplace(input: string; pattern: string, rewrite: string, "
      "replace_global: bool = true) -> output: string",
      ReplaceCpu);
}

}  // namespace
}  // namespace rillflow
