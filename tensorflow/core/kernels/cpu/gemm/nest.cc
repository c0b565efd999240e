#include "tensorflow/core/kernels/cpu/gemm/nest.h"

#include <algorithm>

#include "tensorflow/core/platform/errors.h"

namespace rillflow::gemm {

void Nest::Append(int64_t size, int64_t stride) {
  if (size == 1) return;
  const int last = loops_ - 1;
  if (sizes_[last] == 1 || strides_[last] == size * stride) {
    sizes_[last] *= size;
    strides_[last] = stride;
    return;
  }
  if (loops_ == kMostLoops) Throw(Code::kInternal, "a nest has at most ", kMostLoops, " loops");
  sizes_[loops_] = size;
  strides_[loops_++] = stride;
}

int64_t Nest::ListNestedRuns(int64_t begin, int64_t count, Run* runs) const {
  if (count == 0) return 0;
  const int inner = loops_ - 1;
  int64_t index[kMostLoops] = {};
  int64_t offset = 0;
  for (int i = inner; begin > 0; --i) {
    index[i] = begin % sizes_[i];
    begin /= sizes_[i];
    offset += index[i] * strides_[i];
  }
  for (int64_t listed = 0;;) {
    const int64_t length = std::min(count, sizes_[inner] - index[inner]);
    runs[listed++] = {offset, length};
    if ((count -= length) == 0) return listed;
    int i = inner;
    do {
      offset -= index[i] * strides_[i];
      index[i--] = 0;
    } while (index[i] + 1 == sizes_[i]);
    ++index[i];
    offset += strides_[i];
  }
}

}  // namespace rillflow::gemm
