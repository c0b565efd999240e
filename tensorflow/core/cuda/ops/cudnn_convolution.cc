#include "tensorflow/core/cuda/ops/cudnn_convolution.h"

#include <map>

#include "tensorflow/core/cuda/ops/cudnn_calls.h"

namespace rillflow::cuda {
namespace {

constexpr size_t kMostWorkspace = size_t{1} << 32;

struct Algorithm {
  int number;
  size_t workspace;
};

// Best first, by problem. Those that turn out not to work are dropped. The handle's lock guards it.
struct Candidates : std::map<std::string, std::vector<Algorithm>> {};

class Call {
 public:
  explicit Call(const CudnnConvolution& problem)
      : problem_(problem),
        dtype_(problem.tensors[0].dtype()),
        math_(kHalves.contains(dtype_) ? CUDNN_TENSOR_OP_MATH
              : dtype_ == DType::kFloat32 && !GpuSettings::Get().allows_tensor_float_32
                  ? CUDNN_FMA_MATH
                  : CUDNN_DEFAULT_MATH),
        input_(dtype_, problem.tensors[0].shape(), problem.channels_first),
        output_(dtype_, problem.tensors[2].shape(), problem.channels_first) {
    const Shape& filter = problem.tensors[1].shape();
    RF_CUDNN(cudnnSetFilterNdDescriptor, filter_, CudnnType(dtype_),
             problem.channels_first ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC, filter.rank(),
             CudnnSizes(filter, problem.channels_first).data());
    RF_CUDNN(cudnnSetConvolutionNdDescriptor, window_, problem.strides.size(),
             problem.paddings.data(), problem.strides.data(), problem.dilations.data(),
             CUDNN_CROSS_CORRELATION,
             dtype_ == DType::kFloat64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT);
    RF_CUDNN(cudnnSetConvolutionGroupCount, window_, problem.groups);
    RF_CUDNN(cudnnSetConvolutionMathType, window_, math_);
  }

  // cuDNN has the same three functions for each face. They take the descriptors of the two that
  // are read, the window's, and that of the one that is written.
  bool Run() {
#define RF_FACE(Name, Performance, first, second, result)                \
  RunFace<cudnnConvolution##Performance##AlgoPerf_t>(                    \
      RF_IMPORT(CudnnLibrary, cudnnGetConvolution##Name##Algorithm_v7),  \
      RF_IMPORT(CudnnLibrary, cudnnGetConvolution##Name##WorkspaceSize), \
      RF_IMPORT(CudnnLibrary, cudnnConvolution##Name), first, second, result)
    const auto operand = [&](int face, const auto& descriptor) {
      return std::pair(+descriptor, problem_.tensors[face].mutable_data());
    };
    const auto input = operand(0, input_), output = operand(2, output_);
    const auto filter = operand(1, filter_);
    if (problem_.computed == Face::kInput)
      return RF_FACE(BackwardData, BwdData, filter, output, input);
    if (problem_.computed == Face::kOutput) return RF_FACE(Forward, Fwd, input, filter, output);
    return RF_FACE(BackwardFilter, BwdFilter, input, output, filter);
  }

 private:
  template <typename Performance>
  bool RunFace(auto suggest, auto measure, auto convolve, auto first, auto second, auto result) {
    constexpr size_t kMostRemembered = 8192;
    Candidates& known = PerGpu<Candidates>();
    if (known.size() == kMostRemembered) known.clear();
    const auto [entry, is_new] = known.try_emplace(Key());
    std::vector<Algorithm>& candidates = entry->second;
    Performance suggested[16];
    int count = 0;
    if (is_new && !IsSupported(suggest(handle_, first.first, second.first, window_, result.first,
                                       std::size(suggested), &count, suggested),
                               "choosing a cuDNN convolution")) {
      return false;
    }
    for (const Performance& option : std::span(suggested, count)) {
      size_t bytes;
      if (option.status == CUDNN_STATUS_SUCCESS &&
          (option.determinism == CUDNN_DETERMINISTIC || !is_deterministic_) &&
          IsSupported(measure(handle_, first.first, second.first, window_, result.first,
                              option.algo, &bytes),
                      "measuring a cuDNN convolution's workspace") &&
          bytes <= kMostWorkspace) {
        candidates.push_back({option.algo, bytes});
      }
    }
    for (auto next = candidates.begin(); next != candidates.end();) {
      Tensor workspace;
      try {
        workspace = Workspace(next->workspace);
      } catch (const Error& error) {
        if (error.code() != Code::kResourceExhausted || ++next == candidates.end()) throw;
        continue;
      }
      if (IsSupported(convolve(handle_, One(dtype_), first.first, first.second, second.first,
                               second.second, window_, decltype(Performance::algo)(next->number),
                               workspace.size() > 0 ? workspace.mutable_data() : nullptr,
                               workspace.size(), Zero(dtype_), result.first, result.second),
                      "a cuDNN convolution")) {
        return true;
      }
      next = candidates.erase(next);
    }
    return false;
  }

  std::string Key() const {
    const CudnnConvolution& p = problem_;
    return StrCat(static_cast<int>(p.computed), p.tensors[0], p.tensors[1], p.channels_first,
                  StrJoin(p.paddings), "/", StrJoin(p.strides), "/", StrJoin(p.dilations), "/",
                  static_cast<int>(math_), is_deterministic_);
  }

  const CudnnConvolution& problem_;
  const DType dtype_;
  const cudnnMathType_t math_;
  const bool is_deterministic_ = GpuSettings::Get().is_deterministic;
  const CudnnHandle handle_;
  const ImageDescriptor input_, output_;
  const Descriptor<cudnnFilterDescriptor_t> filter_{RF_DESCRIPTOR_FUNCTIONS(Filter)};
  const Descriptor<cudnnConvolutionDescriptor_t> window_{RF_DESCRIPTOR_FUNCTIONS(Convolution)};
};

}  // namespace

bool CudnnConvolution::Run() const {
  for (const Tensor& tensor : tensors) {
    if (!FitsCudnn(tensor.shape())) return false;
  }
  return Call(*this).Run();
}

}  // namespace rillflow::cuda
