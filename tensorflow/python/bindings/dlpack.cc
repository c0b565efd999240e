// DLPack tensors in capsules.
#include "tensorflow/core/formats/dlpack/managed_tensors.h"
#include "tensorflow/core/runtime/gpus.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

template <typename Managed>
constexpr const char* kUsedName =
    std::is_same_v<Managed, DLManagedTensor> ? "used_dltensor" : "used_dltensor_versioned";
template <typename Managed>
constexpr const char* kName = kUsedName<Managed> + sizeof("used_") - 1;

template <typename Managed>
py::object Export(const Tensor& source, bool copy) {
  return Own(
      PyCapsule_New(ExportDLPack<Managed>(source, copy), kName<Managed>, [](PyObject* capsule) {
        if (!PyCapsule_IsValid(capsule, kName<Managed>)) return;  // Its consumer will free it.
        auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kName<Managed>));
        unused->deleter(unused);
      }));
}

template <typename Managed>
Tensor Import(py::handle capsule) {
  return ImportDLPack(static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), kName<Managed>)),
                      [&] { PyCapsule_SetName(capsule.ptr(), kUsedName<Managed>); });
}

RF_BINDINGS(DLPack) {
  module.def("to_dlpack", [](const Value& value, bool is_versioned, bool copy) {
    auto* gpu = dynamic_cast<Accelerator*>(value.device());
    const Tensor tensor = gpu ? gpu->Lend(value.tensor(), /*copy=*/false) : HostTensor(value);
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
