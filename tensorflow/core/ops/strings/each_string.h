// Ops that treat each element of a tensor by itself, at about the cost of handling a short string.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {

inline constexpr int64_t kStringGrain = 512;

// Adds the record of an op without a gradient whose output has its input's shape.
OpDef& EachStringOp(std::string_view signature, Kernel kernel);

// output[i] = convert(input[i]), in parallel.
template <typename To, typename From = std::string, typename Convert>
void ConvertEach(KernelContext& context, Convert convert) {
  const From* from = context.input(0).data<From>();
  To* to = context.output().mutable_data<To>();
  ParallelFor(context.input(0).size(), kStringGrain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) to[i] = convert(from[i]);
  });
}

// Throws a resource-exhausted error for a string that an argument would make absurdly long.
void RequireStringSize(int64_t count, int64_t bytes_each = 1);

// Checks that row splits start at 0, never fall, and end at `total`.
Dims CheckedRowSplits(const Tensor& splits, int64_t total);

// The start of a user's text for a message, in quotes and with odd bytes escaped.
std::string Quoted(std::string_view text);

constexpr bool IsSpace(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
std::string_view StripLeft(std::string_view text);
std::string_view Strip(std::string_view text);

}  // namespace rillflow
