#include "tensorflow/core/formats/dlpack/managed_tensors.h"

#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"
#include "tensorflow/core/runtime/gpus.h"

namespace rillflow {
namespace {

constexpr DTypeSet kExchanged = kNumeric | DType::kBool;

template <typename Managed>
constexpr bool kIsVersioned = std::is_same_v<Managed, DLManagedTensorVersioned>;

DLDataType ToDLPack(DType dtype) {
  RF_REQUIRE(kExchanged.contains(dtype), "DLPack has no ", dtype, " type");
  const uint8_t code = dtype == DType::kBool             ? kDLBool
                       : dtype == DType::kBFloat16       ? kDLBfloat
                       : kFloating.contains(dtype)       ? kDLFloat
                       : kComplex.contains(dtype)        ? kDLComplex
                       : kSignedIntegers.contains(dtype) ? kDLInt
                                                         : kDLUInt;
  return {code, static_cast<uint8_t>(8 * DTypeSize(dtype)), 1};
}

DType FromDLPack(DLDataType type) {
  for (int number = 1; number < kNumDTypes && type.lanes == 1; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (kExchanged.contains(dtype) && ToDLPack(dtype).code == type.code &&
        ToDLPack(dtype).bits == type.bits) {
      return dtype;
    }
  }
  Throw(Code::kInvalidArgument, "no dtype matches the DLPack type with code ", +type.code, ", ",
        +type.bits, " bits and ", +type.lanes, " lanes");
}

// Null for the CPU.
Accelerator* FindHome(DLDevice device) {
  if (device.device_type == kDLCPU) return nullptr;
  RF_REQUIRE(device.device_type == kDLCUDA,
             "the DLPack tensor must be on the CPU or a CUDA GPU, but its device type is ",
             static_cast<int>(device.device_type));
  for (Accelerator* gpu : Gpus()) {
    if (gpu->ordinal() == device.device_id) return gpu;
  }
  Throw(Code::kInvalidArgument, "the DLPack tensor is on the CUDA device ", device.device_id,
        ", which is not among the visible GPUs");
}

template <typename Managed>
struct BorrowedBuffer : Buffer {
  explicit BorrowedBuffer(Managed* managed) : managed(managed) {}
  ~BorrowedBuffer() override {
    if (managed->deleter) managed->deleter(managed);
  }
  Managed* managed;
};

}  // namespace

template <typename Managed>
Managed* ExportDLPack(const Tensor& source, bool copy) {
  struct Loan {
    Tensor tensor;
    Dims shape, strides;
    Managed managed = {};
  };
  const DLDataType type = ToDLPack(source.dtype());
  Accelerator* const home = HomeOf(source);
  const Tensor lent = home ? home->Lend(source, copy) : copy ? source.Clone() : source;
  auto* loan = new Loan{lent, source.shape().dims(), Strides(source.shape().dims())};
  Managed& managed = loan->managed;
  managed.dl_tensor = {loan->tensor.mutable_data(),
                       home ? DLDevice{kDLCUDA, home->ordinal()} : DLDevice{kDLCPU, 0},
                       source.rank(),
                       type,
                       loan->shape.data(),
                       loan->strides.data(),
                       0};
  managed.manager_ctx = loan;
  managed.deleter = [](Managed* self) { delete static_cast<Loan*>(self->manager_ctx); };
  if constexpr (kIsVersioned<Managed>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = copy ? DLPACK_FLAG_BITMASK_IS_COPIED : DLPACK_FLAG_BITMASK_READ_ONLY;
  }
  return &managed;
}

template <typename Managed>
Tensor ImportDLPack(Managed* managed, FunctionRef<void()> on_taken) {
  if constexpr (kIsVersioned<Managed>) {
    RF_REQUIRE(managed->version.major == DLPACK_MAJOR_VERSION, "DLPack version ",
               managed->version.major, " is not supported");
  }
  const DLTensor& source = managed->dl_tensor;
  Accelerator* const home = FindHome(source.device);
  RF_REQUIRE(source.ndim >= 0 && source.ndim <= kMaxRank, "the DLPack tensor has ", source.ndim,
             " axes");
  const DType dtype = FromDLPack(source.dtype);
  const Shape shape(IntSpan(source.shape, source.ndim));
  RF_REQUIRE(shape.is_fully_defined(), "the DLPack tensor has a negative size: ", shape);
  RF_REQUIRE(source.data || shape.num_elements() == 0, "the DLPack tensor has no data");
  char* data = static_cast<char*>(source.data) + source.byte_offset;
  RF_REQUIRE(reinterpret_cast<uintptr_t>(data) % DTypeSize(home ? dtype : RealDType(dtype)) == 0,
             "the DLPack tensor's data is not aligned to its elements");
  on_taken();
  Tensor shared(dtype, shape, MakeRef<BorrowedBuffer<Managed>>(managed), data);
  const Dims dense = Strides(shape.dims());
  if (home) {
    return home->Borrow(shared, source.strides ? IntSpan(source.strides, source.ndim) : dense);
  }
  bool is_dense = true;
  for (int axis = 0; source.strides && axis < source.ndim; ++axis) {
    is_dense &= shape[axis] == 1 || source.strides[axis] == dense[axis];
  }
  if (is_dense && shared.size() > 0) return shared;
  Tensor copy(dtype, shape);
  if (copy.size() > 0) {
    StridedCopy(shape.dims(), shared, {0, Dims(IntSpan(source.strides, source.ndim))}, copy,
                {0, dense});
  }
  return copy;
}

template DLManagedTensor* ExportDLPack(const Tensor&, bool);
template DLManagedTensorVersioned* ExportDLPack(const Tensor&, bool);
template Tensor ImportDLPack(DLManagedTensor*, FunctionRef<void()>);
template Tensor ImportDLPack(DLManagedTensorVersioned*, FunctionRef<void()>);

}  // namespace rillflow
