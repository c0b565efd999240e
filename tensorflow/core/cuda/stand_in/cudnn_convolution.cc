// cuDNN's convolutions. Some layouts and one algorithm are refused, so that the ways around run.
#include <cstring>

#include "tensorflow/core/cuda/stand_in/cudnn_tensors.h"

using namespace stand_in;

struct cudnnConvolutionStruct {
  int paddings[3] = {0, 0, 0}, strides[3] = {1, 1, 1}, dilations[3] = {1, 1, 1};
  int groups = 1;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;
  cudnnDataType_t compute;
};

namespace {

constexpr size_t kWorkspace = 512;
enum Face { kInput, kFilter, kOutput };
// It is suggested first, and then refused.
constexpr int kFickleAlgorithm = 1;

struct Problem {
  cudnnStatus_t Check() const {
    const auto& [x, w, y] = arrays;
    bool fits = x.rank == w.rank && x.rank == y.rank && x.sizes[0] == y.sizes[0] &&
                x.sizes[1] == w.sizes[1] * window.groups && y.sizes[1] == w.sizes[0] &&
                y.sizes[1] % window.groups == 0 &&
                (window.compute == CUDNN_DATA_DOUBLE) == (x.type.bytes == 8);
    for (int i = 0; i < 3; ++i) {
      const long slack =
          x.sizes[i + 2] + 2 * window.paddings[i] - (w.sizes[i + 2] - 1) * window.dilations[i] - 1;
      fits &= slack >= 0 && y.sizes[i + 2] == slack / window.strides[i] + 1;
    }
    const bool has_channels_last = x.strides[4] > 1 || w.strides[4] > 1;
    const bool is_refused = x.rank == 5 && (has_channels_last || x.type.is_brain);
    return fits && is_refused ? CUDNN_STATUS_NOT_SUPPORTED_LAYOUT : Verdict(fits);
  }

  // The input's pixel that an output's meets through a tap, or -1.
  long Source(long pixel, long tap) const {
    long source = 0, scale = 1;
    for (int i = 2; i >= 0; --i) {
      const long size = arrays[kInput].sizes[i + 2];
      const long outputs = arrays[kOutput].sizes[i + 2], taps = arrays[kFilter].sizes[i + 2];
      const long at = pixel % outputs * window.strides[i] + tap % taps * window.dilations[i] -
                      window.paddings[i];
      if (at < 0 || at >= size) return -1;
      source += at * scale;
      scale *= size, pixel /= outputs, tap /= taps;
    }
    return source;
  }

  void Run(Face computed, const std::vector<const void*>& data) const {
    const auto& [x, w, y] = arrays;
    const bool rounds = x.type.bytes == 4 && window.math != CUDNN_FMA_MATH;
    std::vector<double> values[3];
    for (int face : {kInput, kFilter, kOutput}) {
      for (long i = 0; i < arrays[face].size(); ++i) {
        const double value = face == computed ? 0 : x.type.Load(data[face], i);
        values[face].push_back(rounds ? ToTensorFloat(value) : value);
      }
    }
    const int first = (computed + 1) % 3, second = (computed + 2) % 3;
    for (long pair = 0; pair < y.pixels() * w.pixels(); ++pair) {
      const long pixel = pair / w.pixels(), tap = pair % w.pixels(), source = Source(pixel, tap);
      for (long plane = 0; source >= 0 && plane < y.sizes[0] * y.sizes[1]; ++plane) {
        const long item = plane / y.sizes[1], output = plane % y.sizes[1];
        const long start = output / (y.sizes[1] / window.groups) * w.sizes[1];
        for (long channel = 0; channel < w.sizes[1]; ++channel) {
          const long at[] = {x.Offset(item, start + channel, source),
                             w.Offset(output, channel, tap), y.Offset(item, output, pixel)};
          values[computed][at[computed]] += values[first][at[first]] * values[second][at[second]];
        }
      }
    }
    for (long i = 0; i < values[computed].size(); ++i) {
      x.type.Store(const_cast<void*>(data[computed]), i, values[computed][i]);
    }
  }

  cudnnTensorStruct arrays[3];
  cudnnConvolutionStruct window;
};

template <typename Performance>
cudnnStatus_t Suggest(const Problem& problem, int* count, Performance* results) {
  *count = 2;
  for (int i = 0; i < *count; ++i) {
    results[i] = {decltype(Performance::algo)(kFickleAlgorithm - i), problem.Check()};
    results[i].determinism = CUDNN_DETERMINISTIC;
  }
  return problem.Check() == CUDNN_STATUS_BAD_PARAM ? CUDNN_STATUS_BAD_PARAM : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t Convolve(cudnnHandle_t handle, const Problem& problem, Face computed,
                       const std::vector<const void*>& data, int algorithm, void* workspace,
                       size_t bytes) {
  const auto lock = Lock();
  if (problem.Check() || bytes < kWorkspace) return CUDNN_STATUS_BAD_PARAM;
  if (algorithm == kFickleAlgorithm) return CUDNN_STATUS_NOT_SUPPORTED;
  for (int face : {kInput, kFilter, kOutput}) problem.arrays[face].Check(data[face]);
  RequireDeviceMemory(workspace, bytes);
  Count("launches");
  Queue(handle->stream, [=] {
    std::memset(workspace, 0xff, bytes);
    problem.Run(computed, data);
  });
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

RF_DEFINE_DESCRIPTOR(Convolution)

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t window, int rank,
                                              const int paddings[], const int strides[],
                                              const int dilations[], cudnnConvolutionMode_t mode,
                                              cudnnDataType_t compute) {
  bool is_valid = mode == CUDNN_CROSS_CORRELATION && (rank == 2 || rank == 3);
  for (int i = 0, axis = 3 - rank; is_valid && i < rank; ++i, ++axis) {
    is_valid = (window->paddings[axis] = paddings[i]) >= 0 &&
               (window->strides[axis] = strides[i]) > 0 &&
               (window->dilations[axis] = dilations[i]) > 0;
  }
  window->compute = compute;
  return Verdict(is_valid);
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t window, int groups) {
  return Verdict((window->groups = groups) > 0);
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t window,
                                          cudnnMathType_t math) {
  return Verdict((window->math = math) != CUDNN_TENSOR_OP_MATH_ALLOW_CONVERSION);
}

// Each face has three functions. Of the arrays x, w and y, they read `a` and `b` and write `c`.
#define RF_DEFINE_FACE(Name, Short, face, A, a, B, b, C, c)                                       \
  cudnnStatus_t cudnnGetConvolution##Name##Algorithm_v7(                                          \
      cudnnHandle_t, cudnn##A##Descriptor_t a, cudnn##B##Descriptor_t b,                          \
      cudnnConvolutionDescriptor_t window, cudnn##C##Descriptor_t c, int, int* count,             \
      cudnnConvolution##Short##AlgoPerf_t* results) {                                             \
    return Suggest({{*x, *w, *y}, *window}, count, results);                                      \
  }                                                                                               \
  cudnnStatus_t cudnnGetConvolution##Name##WorkspaceSize(                                         \
      cudnnHandle_t, cudnn##A##Descriptor_t a, cudnn##B##Descriptor_t b,                          \
      cudnnConvolutionDescriptor_t window, cudnn##C##Descriptor_t c,                              \
      cudnnConvolution##Short##Algo_t, size_t* bytes) {                                           \
    *bytes = kWorkspace;                                                                          \
    return Problem{{*x, *w, *y}, *window}.Check();                                                \
  }                                                                                               \
  cudnnStatus_t cudnnConvolution##Name(                                                           \
      cudnnHandle_t handle, const void* alpha, cudnn##A##Descriptor_t a, const void* a##_data,    \
      cudnn##B##Descriptor_t b, const void* b##_data, cudnnConvolutionDescriptor_t window,        \
      cudnnConvolution##Short##Algo_t algorithm, void* workspace, size_t bytes, const void* beta, \
      cudnn##C##Descriptor_t c, void* c##_data) {                                                 \
    if (!Overwrites(*x, alpha, beta)) return CUDNN_STATUS_BAD_PARAM;                              \
    return Convolve(handle, {{*x, *w, *y}, *window}, face, {x_data, w_data, y_data}, algorithm,   \
                    workspace, bytes);                                                            \
  }

RF_DEFINE_FACE(Forward, Fwd, kOutput, Tensor, x, Filter, w, Tensor, y)
RF_DEFINE_FACE(BackwardData, BwdData, kInput, Filter, w, Tensor, y, Tensor, x)
RF_DEFINE_FACE(BackwardFilter, BwdFilter, kFilter, Tensor, x, Tensor, y, Filter, w)
