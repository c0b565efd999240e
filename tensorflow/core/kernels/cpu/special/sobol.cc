#include "tensorflow/core/kernels/cpu/special/sobol.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "boost/random/detail/sobol_table.hpp"
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

using Table = boost::random::detail::qrng_tables::sobol;
static_assert(kMostSobolDimensions == Table::max_dimension);

constexpr int kBits = 32;

// Element [bit, dimension] is what that bit of a point's number flips in that coordinate.
std::vector<uint32_t> Directions(int64_t dimensions) {
  std::vector<uint32_t> directions(kBits * dimensions);
  for (int bit = 0; bit < kBits; ++bit) directions[bit * dimensions] = 1u << (kBits - 1 - bit);
  for (int64_t d = 1; d < dimensions; ++d) {
    const auto at = [&](int bit) -> uint32_t& { return directions[bit * dimensions + d]; };
    const uint32_t polynomial = Table::polynomial(d - 1);
    const int degree = std::bit_width(polynomial) - 1;
    for (int bit = 0; bit < degree; ++bit) {
      at(bit) = uint32_t{Table::minit(d - 1, bit)} << (kBits - 1 - bit);
    }
    for (int bit = degree; bit < kBits; ++bit) {
      at(bit) = at(bit - degree) >> degree;
      for (int k = 1; k <= degree; ++k) at(bit) ^= (polynomial >> (degree - k) & 1) * at(bit - k);
    }
  }
  return directions;
}

}  // namespace

void FillSobol(int64_t skip, const Tensor& output) {
  const int64_t width = output.dim(1);
  const std::vector<uint32_t> directions = Directions(width);
  ParallelFor(output.dim(0), 64 + GrainForCost(4 * width), [&](int64_t begin, int64_t end) {
    std::vector<uint32_t> point(width);
    uint32_t code = 0;
    for (int64_t row = begin; row < end; ++row) {
      const uint32_t number = skip + row + 1, next = number ^ number >> 1;
      for (uint32_t flips = code ^ next; flips; flips &= flips - 1) {
        const uint32_t* direction = &directions[std::countr_zero(flips) * width];
        for (int64_t d = 0; d < width; ++d) point[d] ^= direction[d];
      }
      code = next;
      VisitDType<kFullFloats>(output.dtype(), [&]<typename T>() {
        constexpr T kBelowOne = 1 - std::numeric_limits<T>::epsilon() / 2;
        T* to = output.mutable_data<T>() + row * width;
        for (int64_t d = 0; d < width; ++d) to[d] = std::min<T>(point[d] * 0x1p-32, kBelowOne);
      });
    }
  });
}

}  // namespace rillflow
