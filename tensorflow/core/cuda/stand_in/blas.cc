// cuBLASLt, for column-major matrices.
#include <cublasLt.h>

#include <cstring>

#include "tensorflow/core/cuda/stand_in/machine.h"

using namespace stand_in;

namespace {

constexpr size_t kWorkspace = 1024;

struct Layout {
  long Bytes() const { return ((batch - 1) * batch_stride + leading * columns) * type.bytes; }

  FloatType type;
  long rows, columns, leading;
  int32_t batch = 1;
  int64_t batch_stride = 0;
};

struct Product {
  cublasComputeType_t compute;
  cublasOperation_t operations[2] = {CUBLAS_OP_N, CUBLAS_OP_N};
};

// It also serves as the algorithm.
struct Preference {
  uint32_t alignments[4] = {256, 256, 256, 256};
  uint32_t schemes;
  uint64_t workspace = 0;
};

template <typename T>
T& As(const auto* opaque) {
  static_assert(sizeof(T) <= sizeof(*opaque));
  return *reinterpret_cast<T*>(const_cast<std::remove_cvref_t<decltype(*opaque)>*>(opaque));
}

cublasStatus_t Verdict(bool is_valid) {
  return is_valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t Set(auto& field, const void* value, size_t bytes) {
  std::memcpy(&field, value, std::min(bytes, sizeof(field)));
  return Verdict(bytes == sizeof(field));
}

void Multiply(Product product, Layout a, Layout b, Layout c, const void* x, const void* y,
              void* z) {
  const bool flips_a = product.operations[0], flips_b = product.operations[1];
  const long depth = flips_a ? a.rows : a.columns;
  // Each line runs along the shared axis.
  const auto lines = [&](const Layout& layout, const void* data, long batch, long count,
                         bool is_along) {
    std::vector<double> copy(count * depth);
    for (long i = 0; i < copy.size(); ++i) {
      const long line = i / depth, k = i % depth;
      copy[i] = layout.type.Load(
          data, batch * layout.batch_stride +
                    (is_along ? line * layout.leading + k : k * layout.leading + line));
      if (product.compute == CUBLAS_COMPUTE_32F_FAST_TF32) copy[i] = ToTensorFloat(copy[i]);
    }
    return copy;
  };
  for (long batch = 0; batch < c.batch; ++batch) {
    const std::vector<double> left = lines(a, x, batch, c.rows, flips_a);
    const std::vector<double> right = lines(b, y, batch, c.columns, !flips_b);
    for (long i = 0; i < c.rows * c.columns; ++i) {
      const long row = i % c.rows, column = i / c.rows;
      double sum = 0;
      for (long k = 0; k < depth; ++k) sum += left[row * depth + k] * right[column * depth + k];
      c.type.Store(z, batch * c.batch_stride + column * c.leading + row, sum);
    }
  }
}

}  // namespace

size_t cublasLtGetVersion() { return 130100; }
const char* cublasLtGetStatusName(cublasStatus_t) { return "CUBLAS_STATUS"; }

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  *handle = nullptr;
  return Verdict(CurrentDevice() >= 0);
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t product, size_t,
                                               cublasComputeType_t compute, cudaDataType_t scale) {
  As<Product>(product) = {compute};
  return Verdict(scale == (compute == CUBLAS_COMPUTE_64F ? CUDA_R_64F : CUDA_R_32F));
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t product,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t bytes) {
  const unsigned factor = attribute - CUBLASLT_MATMUL_DESC_TRANSA;
  return factor < 2 ? Set(As<Product>(product).operations[factor], value, bytes) : Verdict(false);
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t leading) {
  const int bytes = type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2;
  As<Layout>(layout) = {{bytes, type == CUDA_R_16BF}, long(rows), long(columns), leading};
  return Verdict(rows > 0 && columns > 0 && leading >= rows);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void* value, size_t bytes) {
  if (attribute == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)
    return Set(As<Layout>(layout).batch, value, bytes);
  if (attribute != CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) return Verdict(false);
  return Set(As<Layout>(layout).batch_stride, value, bytes);
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference,
                                                     size_t) {
  As<Preference>(preference) = {};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t opaque,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* value, size_t bytes) {
  Preference& preference = As<Preference>(opaque);
  if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
    return Set(preference.workspace, value, bytes);
  if (attribute == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK)
    return Set(preference.schemes, value, bytes);
  const unsigned matrix = attribute - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
  return matrix < 4 ? Set(preference.alignments[matrix], value, bytes) : Verdict(false);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatmulPreference_t preference, int,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* count) {
  results[0] = {.workspaceSize = std::min(kWorkspace, As<Preference>(preference).workspace)};
  As<Preference>(&results[0].algo) = As<Preference>(preference);
  *count = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t opaque, const void* alpha,
                              const void* x, cublasLtMatrixLayout_t x_layout, const void* y,
                              cublasLtMatrixLayout_t y_layout, const void* beta, const void*,
                              cublasLtMatrixLayout_t, void* z, cublasLtMatrixLayout_t z_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
  const auto lock = Lock();
  const Product product = As<Product>(opaque);
  const Layout a = As<Layout>(x_layout), b = As<Layout>(y_layout), c = As<Layout>(z_layout);
  const FloatType scale{c.type.bytes == 8 ? 8 : 4};
  const bool flips_a = product.operations[0], flips_b = product.operations[1];
  const uint32_t* alignments = As<Preference>(algorithm).alignments;
  if (scale.Load(alpha, 0) != 1 || scale.Load(beta, 0) != 0 || a.batch != c.batch ||
      b.batch != c.batch || (flips_a ? a.columns : a.rows) != c.rows ||
      (flips_b ? b.rows : b.columns) != c.columns ||
      (flips_a ? a.rows : a.columns) != (flips_b ? b.columns : b.rows) ||
      (product.compute == CUBLAS_COMPUTE_64F) != (c.type.bytes == 8) ||
      uintptr_t(x) % alignments[0] || uintptr_t(y) % alignments[1] ||
      uintptr_t(z) % alignments[3] || uintptr_t(workspace) % 256 || workspace_bytes < kWorkspace) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  RequireDeviceMemory(x, a.Bytes());
  RequireDeviceMemory(y, b.Bytes());
  RequireDeviceMemory(z, c.Bytes());
  RequireDeviceMemory(workspace, workspace_bytes);
  Count("launches");
  Queue(stream, [=] {
    std::memset(workspace, 0xff, workspace_bytes);
    Multiply(product, a, b, c, x, y, z);
  });
  return CUBLAS_STATUS_SUCCESS;
}
