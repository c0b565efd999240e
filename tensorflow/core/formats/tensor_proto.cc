#include "tensorflow/core/formats/tensor_proto.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <vector>

#include "tensorflow/core/formats/message_arena.h"
#include "tensorflow/core/formats/wire.h"
#include "tensorflow/core/framework/tensor.upb.h"
#include "tensorflow/core/framework/tensor_shape.upb.h"

namespace rillflow {
namespace {

static_assert(std::endian::native == std::endian::little, "tensor_content is copied as it is");

using Proto = tensorflow_TensorProto;

// Protocol buffers count bytes in an int32.
constexpr int64_t kMaxMessageBytes = std::numeric_limits<int32_t>::max();

void RequireSerializable(DType dtype) {
  if (kObjects.contains(dtype)) {
    Throw(Code::kUnimplemented, "a TensorProto of dtype ", dtype, " is not supported");
  }
}

void RequireFits(int64_t bytes, const Tensor& tensor) {
  RF_REQUIRE(bytes <= kMaxMessageBytes, "a protocol buffer holds at most 2 GiB, but the tensor ",
             tensor, " needs ", bytes, " bytes");
}

Tensor StringsFromContent(const Shape& shape, std::string_view content) {
  const int64_t count = shape.num_elements();
  RF_REQUIRE(count <= content.size(), "the TensorProto's content has ", content.size(),
             " bytes, too few for strings of shape ", shape);
  std::vector<uint64_t> lengths(count);
  uint64_t total = 0;
  for (uint64_t& length : lengths) {
    RF_REQUIRE(TakeVarint(content, length) && length <= content.size(),
               "a string's length in the TensorProto's content is malformed");
    total += length;
  }
  RF_REQUIRE(total == content.size(), "the TensorProto's strings have ", total,
             " bytes by their lengths, but ", content.size(), " follow");
  Tensor tensor(DType::kString, shape);
  for (int64_t i = 0; i < count; ++i) {
    tensor.mutable_data<std::string>()[i] = content.substr(0, lengths[i]);
    content.remove_prefix(lengths[i]);
  }
  return tensor;
}

// Sizes are checked before allocating, so that a false shape costs no memory.
Tensor FromContent(DType dtype, const Shape& shape, std::string_view content) {
  if (dtype == DType::kString) return StringsFromContent(shape, content);
  const int64_t bytes = MultiplyDims(shape.num_elements(), DTypeSize(dtype));
  RF_REQUIRE(bytes == content.size(), "the TensorProto's content has ", content.size(),
             " bytes, but ", dtype, shape, " needs ", bytes);
  RF_REQUIRE(dtype != DType::kBool ||
                 std::all_of(content.begin(), content.end(), [](uint8_t b) { return b <= 1; }),
             "each byte of a bool TensorProto's content must be 0 or 1");
  Tensor tensor(dtype, shape);
  std::memcpy(tensor.mutable_data(), content.data(), bytes);
  return tensor;
}

// Reads the list that `field` returns, whose values are kParts to an element and stored as T.
template <typename T, int kParts = 1, typename Value>
Tensor FromList(DType dtype, const Shape& shape, const Proto* proto,
                const Value* (*field)(const Proto*, size_t*)) {
  size_t listed = 0;
  const Value* values = field(proto, &listed);
  // TensorFlow lists the filling value even of an empty constant.
  if (listed == 0 || shape.num_elements() == 0) return Tensor::Zeros(dtype, shape);
  RF_REQUIRE(listed % kParts == 0, "a complex TensorProto needs pairs of numbers, but has ",
             listed);
  RF_REQUIRE(listed / kParts <= shape.num_elements(), "the TensorProto lists ", listed / kParts,
             " elements, but its shape ", shape, " has ", shape.num_elements());
  Tensor tensor(dtype, shape);
  T* out = tensor.mutable_data<T>();
  for (size_t i = 0; i < listed; ++i) {
    if constexpr (std::is_same_v<T, std::string>) {
      out[i] = FromField(values[i]);
    } else {
      out[i] = static_cast<T>(values[i]);
    }
  }
  for (int64_t i = listed; i < tensor.size() * kParts; ++i) out[i] = out[i - kParts];
  return tensor;
}

Tensor FromLists(DType dtype, const Shape& shape, const Proto* proto) {
  switch (dtype) {
    case DType::kFloat32:
      return FromList<float>(dtype, shape, proto, tensorflow_TensorProto_float_val);
    case DType::kFloat64:
      return FromList<double>(dtype, shape, proto, tensorflow_TensorProto_double_val);
    case DType::kFloat16:
    case DType::kBFloat16:
      return FromList<uint16_t>(dtype, shape, proto, tensorflow_TensorProto_half_val);
    case DType::kComplex64:
      return FromList<float, 2>(dtype, shape, proto, tensorflow_TensorProto_scomplex_val);
    case DType::kComplex128:
      return FromList<double, 2>(dtype, shape, proto, tensorflow_TensorProto_dcomplex_val);
    case DType::kInt64:
      return FromList<int64_t>(dtype, shape, proto, tensorflow_TensorProto_int64_val);
    case DType::kUInt32:
      return FromList<uint32_t>(dtype, shape, proto, tensorflow_TensorProto_uint32_val);
    case DType::kUInt64:
      return FromList<uint64_t>(dtype, shape, proto, tensorflow_TensorProto_uint64_val);
    case DType::kBool:
      return FromList<bool>(dtype, shape, proto, tensorflow_TensorProto_bool_val);
    case DType::kString:
      return FromList<std::string>(dtype, shape, proto, tensorflow_TensorProto_string_val);
    default:  // The remaining integers share a list.
      const auto field = tensorflow_TensorProto_int_val;
      if (DTypeSize(dtype) == 1) return FromList<uint8_t>(dtype, shape, proto, field);
      if (DTypeSize(dtype) == 2) return FromList<uint16_t>(dtype, shape, proto, field);
      return FromList<int32_t>(dtype, shape, proto, field);
  }
}

}  // namespace

tensorflow_TensorShapeProto* ShapeToProto(const Shape& shape, MessageArena& arena) {
  auto* proto = Allocated(tensorflow_TensorShapeProto_new(arena.get()));
  tensorflow_TensorShapeProto_set_unknown_rank(proto, !shape.has_rank());
  for (int64_t size : shape.dims()) {
    auto* dim = Allocated(tensorflow_TensorShapeProto_add_dim(proto, arena.get()));
    tensorflow_TensorShapeProto_Dim_set_size(dim, size);
  }
  return proto;
}

Shape ShapeFromProto(const tensorflow_TensorShapeProto* proto) {
  if (!proto) return Shape();  // An absent message is an empty one.
  size_t rank = 0;
  const auto* dims = tensorflow_TensorShapeProto_dim(proto, &rank);
  if (tensorflow_TensorShapeProto_unknown_rank(proto)) {
    RF_REQUIRE(rank == 0, "a shape of unknown rank can have no dimensions, but has ", rank);
    return Shape::UnknownRank();
  }
  RF_REQUIRE(rank <= kMaxRank, "a shape has at most ", kMaxRank, " dimensions, not ", rank);
  Shape shape = Shape::UnknownDims(rank);
  for (size_t i = 0; i < rank; ++i) {
    shape[i] = tensorflow_TensorShapeProto_Dim_size(dims[i]);
    RF_REQUIRE(shape[i] >= kUnknownDim, "a dimension's size must be at least -1, not ", shape[i]);
  }
  return shape;
}

Proto* TensorToProto(const Tensor& tensor, MessageArena& arena) {
  RequireSerializable(tensor.dtype());
  Proto* proto = Allocated(tensorflow_TensorProto_new(arena.get()));
  tensorflow_TensorProto_set_dtype(proto, static_cast<int>(tensor.dtype()));
  tensorflow_TensorProto_set_tensor_shape(proto, ShapeToProto(tensor.shape(), arena));
  if (tensor.dtype() != DType::kString) {
    RequireFits(tensor.bytes(), tensor);
    const std::string_view content(tensor.data<char>(), tensor.bytes());
    tensorflow_TensorProto_set_tensor_content(proto, ToField(content));
    return proto;
  }
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const upb_StringView text = ToField(tensor.data<std::string>()[i]);
    Allocated(tensorflow_TensorProto_add_string_val(proto, text, arena.get()));
  }
  return proto;
}

Tensor TensorFromProto(const Proto* proto) {
  RF_REQUIRE(proto && tensorflow_TensorProto_dtype(proto) != 0, "the TensorProto has no dtype");
  const DType dtype = DTypeFromNumber(tensorflow_TensorProto_dtype(proto));
  RequireSerializable(dtype);
  const Shape shape = ShapeFromProto(tensorflow_TensorProto_tensor_shape(proto));
  RF_REQUIRE(shape.is_fully_defined(), "a TensorProto's shape must be fully known, not ", shape);
  const std::string_view content = FromField(tensorflow_TensorProto_tensor_content(proto));
  return content.empty() ? FromLists(dtype, shape, proto) : FromContent(dtype, shape, content);
}

std::string SerializeTensor(const Tensor& tensor) {
  MessageArena arena;
  const Proto* proto = TensorToProto(tensor, arena);
  size_t size = 0;
  const char* bytes = Allocated(tensorflow_TensorProto_serialize(proto, arena.get(), &size));
  RequireFits(size, tensor);
  return std::string(bytes, size);
}

Tensor ParseTensor(std::string_view serialized) {
  RF_REQUIRE(serialized.size() <= kMaxMessageBytes, "a TensorProto has at most 2 GiB, not ",
             serialized.size(), " bytes");
  MessageArena arena;
  const Proto* proto = tensorflow_TensorProto_parse_ex(
      serialized.data(), serialized.size(), nullptr, kUpb_DecodeOption_AliasString, arena.get());
  RF_REQUIRE(proto, "the ", serialized.size(), " bytes given are not a serialized TensorProto");
  return TensorFromProto(proto);
}

}  // namespace rillflow
