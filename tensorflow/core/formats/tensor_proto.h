// Tensors and shapes as protocol buffers.
#pragma once

#include <string>
#include <string_view>

#include "tensorflow/core/framework/tensor.h"

struct tensorflow_TensorProto;
struct tensorflow_TensorShapeProto;

namespace rillflow {

class MessageArena;

// The readers check everything: a malformed message gives an invalid-argument error. Resource and
// variant tensors have no serialized form here, and give an unimplemented error.

tensorflow_TensorShapeProto* ShapeToProto(const Shape& shape, MessageArena& arena);
Shape ShapeFromProto(const tensorflow_TensorShapeProto* proto);

// The message refers to the tensor's data, so the tensor must outlive it.
tensorflow_TensorProto* TensorToProto(const Tensor& tensor, MessageArena& arena);
Tensor TensorFromProto(const tensorflow_TensorProto* proto);

// To and from the bytes of a TensorProto.
std::string SerializeTensor(const Tensor& tensor);
Tensor ParseTensor(std::string_view serialized);

}  // namespace rillflow
