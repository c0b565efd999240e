#include "tensorflow/core/cuda/ops/blas.h"

#include <cublasLt.h>

#include <algorithm>
#include <map>

#include "tensorflow/core/cuda/programs/launch.h"

namespace rillflow::cuda {
namespace {

// What NVIDIA recommends for Hopper.
constexpr uint64_t kMostWorkspace = 32 << 20;
// Some algorithms put the batch on an axis of the grid that is no longer.
constexpr int64_t kLargestBatch = 65535;

void Check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  Throw(status == CUBLAS_STATUS_ALLOC_FAILED ? Code::kResourceExhausted : Code::kInternal, call,
        " failed with ", RF_IMPORT(BlasLibrary, cublasLtGetStatusName)(status));
}

#define RF_BLAS(function, ...) Check(RF_IMPORT(BlasLibrary, function)(__VA_ARGS__), #function)

// In cuBLASLt's terms, which are column-major: its first factor is our second.
struct Problem {
  auto operator<=>(const Problem&) const = default;

  struct Matrix {
    auto operator<=>(const Matrix&) const = default;
    int64_t rows, columns, batch_stride;
    cublasOperation_t operation;
    uint32_t alignment;
  };

  DType dtype;
  bool rounds_factors;
  int32_t batch;
  Matrix matrices[3];
};

cudaDataType_t TypeOf(DType dtype) {
  if (kHalves.contains(dtype)) return dtype == DType::kFloat16 ? CUDA_R_16F : CUDA_R_16BF;
  return dtype == DType::kFloat32 ? CUDA_R_32F : CUDA_R_64F;
}

// The descriptors of a problem, in place, and the algorithm that suits it.
struct Solution {
  cublasLtMatmulDescOpaque_t product;
  cublasLtMatrixLayoutOpaque_t layouts[3];
  std::optional<cublasLtMatmulHeuristicResult_t> choice;
};

void Describe(const Problem& problem, Solution& solution) {
  const bool is_double = problem.dtype == DType::kFloat64;
  const cublasComputeType_t compute = is_double                ? CUBLAS_COMPUTE_64F
                                      : problem.rounds_factors ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                               : CUBLAS_COMPUTE_32F;
  RF_BLAS(cublasLtMatmulDescInit_internal, &solution.product, sizeof(solution.product), compute,
          is_double ? CUDA_R_64F : CUDA_R_32F);
  for (int i = 0; i < 3; ++i) {
    const Problem::Matrix& matrix = problem.matrices[i];
    cublasLtMatrixLayout_t layout = &solution.layouts[i];
    RF_BLAS(cublasLtMatrixLayoutInit_internal, layout, sizeof(*layout), TypeOf(problem.dtype),
            matrix.rows, matrix.columns, matrix.rows);
    if (problem.batch > 1) {
      RF_BLAS(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
              &problem.batch, sizeof(problem.batch));
      RF_BLAS(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
              &matrix.batch_stride, sizeof(matrix.batch_stride));
    }
    if (i == 2) break;
    RF_BLAS(cublasLtMatmulDescSetAttribute, &solution.product,
            i == 0 ? CUBLASLT_MATMUL_DESC_TRANSA : CUBLASLT_MATMUL_DESC_TRANSB, &matrix.operation,
            sizeof(matrix.operation));
  }
}

class Blas {
 public:
  Blas() { RF_BLAS(cublasLtCreate, &handle_); }

  bool Run(const Problem& problem, const void* first, const void* second, void* product) {
    Solution solution = Solve(problem);
    if (!solution.choice) return false;
    const Tensor workspace = Workspace(solution.choice->workspaceSize);
    const bool is_double = problem.dtype == DType::kFloat64;
    static constexpr float kSingles[] = {0, 1};
    static constexpr double kDoubles[] = {0, 1};
    const auto number = [&](int i) { return is_double ? (const void*)&kDoubles[i] : &kSingles[i]; };
    auto& layouts = solution.layouts;
    RF_BLAS(cublasLtMatmul, handle_, &solution.product, number(1), first, &layouts[0], second,
            &layouts[1], number(0), product, &layouts[2], product, &layouts[2],
            &solution.choice->algo, workspace.size() > 0 ? workspace.mutable_data() : nullptr,
            workspace.size(), Gpu::Current().Queue());
    return true;
  }

 private:
  Solution Solve(const Problem& problem) {
    constexpr size_t kMostRemembered = 8192;
    Solution solution;
    Describe(problem, solution);
    std::lock_guard lock(mutex_);
    if (choices_.size() == kMostRemembered) choices_.clear();
    auto found = choices_.find(problem);
    if (found == choices_.end()) found = choices_.emplace(problem, Choose(problem, solution)).first;
    solution.choice = found->second;
    return solution;
  }

  std::optional<cublasLtMatmulHeuristicResult_t> Choose(const Problem& problem,
                                                        Solution& solution) {
    cublasLtMatmulPreferenceOpaque_t preference;
    RF_BLAS(cublasLtMatmulPreferenceInit_internal, &preference, sizeof(preference));
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      RF_BLAS(cublasLtMatmulPreferenceSetAttribute, &preference, attribute, &value, sizeof(value));
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMostWorkspace);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, problem.matrices[0].alignment);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, problem.matrices[1].alignment);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, problem.matrices[2].alignment);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, problem.matrices[2].alignment);
    // The other schemes would round partial sums to the half type.
    if (kHalves.contains(problem.dtype)) {
      prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
             uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    }
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    auto& layouts = solution.layouts;
    const cublasStatus_t status = RF_IMPORT(BlasLibrary, cublasLtMatmulAlgoGetHeuristic)(
        handle_, &solution.product, &layouts[0], &layouts[1], &layouts[2], &layouts[2], &preference,
        1, &best, &found);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) return std::nullopt;
    Check(status, "cublasLtMatmulAlgoGetHeuristic");
    return found > 0 && best.state == CUBLAS_STATUS_SUCCESS ? std::optional(best) : std::nullopt;
  }

  cublasLtHandle_t handle_;
  std::mutex mutex_;
  std::map<Problem, std::optional<cublasLtMatmulHeuristicResult_t>> choices_;
};

}  // namespace

bool MultiplyMatrices(const Factor& a, const Factor& b, int64_t depth, const Tensor& product) {
  const int64_t batch = product.dim(0), rows = product.dim(1), columns = product.dim(2);
  if (std::max({rows, columns, depth}) > INT32_MAX) return false;
  const DType dtype = product.dtype();
  const Factor factors[] = {b, a, {product}};
  const int64_t shapes[3][2] = {{depth, columns}, {rows, depth}, {rows, columns}};
  for (int64_t first = 0; first < batch; first += kLargestBatch) {
    Problem problem{dtype, dtype == DType::kFloat32 && GpuSettings::Get().allows_tensor_float_32,
                    static_cast<int32_t>(std::min(kLargestBatch, batch - first))};
    char* data[3];
    for (int i = 0; i < 3; ++i) {
      const bool flips = factors[i].is_transposed;
      const int64_t size = shapes[i][0] * shapes[i][1];
      const int64_t stride = factors[i].matrices.size() > size ? size : 0;
      data[i] = factors[i].matrices.mutable_data<char>() + first * stride * DTypeSize(dtype);
      problem.matrices[i] = {shapes[i][!flips], shapes[i][flips], stride,
                             flips ? CUBLAS_OP_T : CUBLAS_OP_N,
                             static_cast<uint32_t>(AlignmentOf(data[i], Pool::kAlignment))};
    }
    if (!PerGpu<Blas>().Run(problem, data[0], data[1], data[2])) return false;
  }
  return true;
}

}  // namespace rillflow::cuda
