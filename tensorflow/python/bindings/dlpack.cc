// Sharing memory with other array libraries.
#include "dlpack/dlpack.h"

#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

constexpr DTypeSet kExchanged = kNumeric | DType::kBool;

template <typename Managed>
constexpr bool kIsVersioned = std::is_same_v<Managed, DLManagedTensorVersioned>;
template <typename Managed>
constexpr const char* kUsedName =
    kIsVersioned<Managed> ? "used_dltensor_versioned" : "used_dltensor";
template <typename Managed>
constexpr const char* kName = kUsedName<Managed> + sizeof("used_") - 1;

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

template <typename Managed>
py::object Export(const Tensor& source, bool copy) {
  struct Loan {
    Tensor tensor;
    Dims shape, strides;
    Managed managed = {};
  };
  const DLDataType type = ToDLPack(source.dtype());
  auto* loan = new Loan{copy ? source.Clone() : source, source.shape().dims(),
                        Strides(source.shape().dims())};
  Managed& managed = loan->managed;
  managed.dl_tensor = {loan->tensor.mutable_data(),
                       {kDLCPU, 0},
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
  return Own(PyCapsule_New(&managed, kName<Managed>, [](PyObject* capsule) {
    if (!PyCapsule_IsValid(capsule, kName<Managed>)) return;  // Its consumer will free it.
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kName<Managed>));
    unused->deleter(unused);
  }));
}

template <typename Managed>
struct BorrowedBuffer : Buffer {
  explicit BorrowedBuffer(Managed* managed) : managed(managed) {}
  ~BorrowedBuffer() override {
    if (managed->deleter) managed->deleter(managed);
  }
  Managed* managed;
};

template <typename Managed>
Tensor Import(py::handle capsule) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), kName<Managed>));
  if constexpr (kIsVersioned<Managed>) {
    RF_REQUIRE(managed->version.major == DLPACK_MAJOR_VERSION, "DLPack version ",
               managed->version.major, " is not supported");
  }
  const DLTensor& source = managed->dl_tensor;
  RF_REQUIRE(source.device.device_type == kDLCPU,
             "the DLPack tensor must be on the CPU, but its device type is ",
             static_cast<int>(source.device.device_type));
  RF_REQUIRE(source.ndim >= 0 && source.ndim <= kMaxRank, "the DLPack tensor has ", source.ndim,
             " axes");
  const DType dtype = FromDLPack(source.dtype);
  const Shape shape(IntSpan(source.shape, source.ndim));
  char* data = static_cast<char*>(source.data) + source.byte_offset;
  RF_REQUIRE(reinterpret_cast<uintptr_t>(data) % DTypeSize(RealDType(dtype)) == 0,
             "the DLPack tensor's data is not aligned to its elements");
  PyCapsule_SetName(capsule.ptr(), kUsedName<Managed>);
  Tensor shared(dtype, shape, MakeRef<BorrowedBuffer<Managed>>(managed), data);
  const Dims dense = Strides(shape.dims());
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

RF_BINDINGS(DLPack) {
  module.def("to_dlpack", [](const Value& value, bool is_versioned, bool copy) {
    const Tensor tensor = HostTensor(value);
    return is_versioned ? Export<DLManagedTensorVersioned>(tensor, copy)
                        : Export<DLManagedTensor>(tensor, copy);
  });
  module.def("from_dlpack", [](py::handle capsule) {
    if (PyCapsule_IsValid(capsule.ptr(), kName<DLManagedTensorVersioned>)) {
      return Value(Import<DLManagedTensorVersioned>(capsule));
    }
    RF_REQUIRE(PyCapsule_IsValid(capsule.ptr(), kName<DLManagedTensor>),
               "expected a DLPack capsule, each of which may be consumed only once, but got ",
               Brief(capsule));
    return Value(Import<DLManagedTensor>(capsule));
  });
}

}  // namespace
}  // namespace rillflow::python
