#include "tensorflow/core/framework/attributes.h"

#include <bit>
#include <vector>

namespace rillflow {
namespace {

template <typename T>
struct Box : RefCounted {
  explicit Box(T value) : value(std::move(value)) {}
  T value;
};

template <typename T>
const T& Unbox(const Ref<RefCounted>& boxed) {
  return static_cast<const Box<T>&>(*boxed).value;
}

void AppendNumber(std::string& key, int64_t number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void AppendShape(std::string& key, const Shape& shape) {
  AppendNumber(key, shape.rank());
  for (int64_t size : shape.dims()) AppendNumber(key, size);
}

constexpr int64_t kLargestTensorKey = 1024;

}  // namespace

std::string ToString(AttrKind kind) {
  constexpr const char* kNames[] = {"none",  "bool",   "int",  "float",  "type", "string",
                                    "shape", "tensor", "func", "object", "list"};
  return kNames[static_cast<int>(kind)];
}

AttrValue::AttrValue(double value)
    : kind_(AttrKind::kFloat),
      number_(std::bit_cast<int64_t>(static_cast<double>(static_cast<float>(value)))) {}
AttrValue::AttrValue(std::string_view value)
    : kind_(AttrKind::kString), boxed_(MakeRef<Box<std::string>>(std::string(value))) {}
AttrValue::AttrValue(const Shape& value)
    : kind_(AttrKind::kShape), boxed_(MakeRef<Box<Shape>>(value)) {}
AttrValue::AttrValue(const Tensor& value)
    : kind_(AttrKind::kTensor), boxed_(MakeRef<Box<Tensor>>(value)) {}
AttrValue::AttrValue(const Dims& values) : AttrValue(ListOf(values)) {}

AttrValue AttrValue::List(std::span<const AttrValue> items) {
  AttrValue list;
  list.kind_ = AttrKind::kList;
  list.boxed_ = MakeRef<Box<std::vector<AttrValue>>>(std::vector(items.begin(), items.end()));
  return list;
}

double AttrValue::as_float() const {
  if (kind_ == AttrKind::kInt) return number_;
  return std::bit_cast<double>(Checked(AttrKind::kFloat).number_);
}
const std::string& AttrValue::as_string() const {
  return Unbox<std::string>(Checked(AttrKind::kString).boxed_);
}
const Shape& AttrValue::as_shape() const { return Unbox<Shape>(Checked(AttrKind::kShape).boxed_); }
const Tensor& AttrValue::as_tensor() const {
  return Unbox<Tensor>(Checked(AttrKind::kTensor).boxed_);
}
std::span<const AttrValue> AttrValue::as_list() const {
  return Unbox<std::vector<AttrValue>>(Checked(AttrKind::kList).boxed_);
}

Dims AttrValue::as_ints() const {
  Dims values;
  for (const AttrValue& item : as_list()) values.push_back(item.as_int());
  return values;
}

void AttrValue::AppendKey(std::string& key) const {
  key += static_cast<char>(kind_);
  switch (kind_) {
    case AttrKind::kString:
      AppendNumber(key, as_string().size());
      key += as_string();
      return;
    case AttrKind::kShape:
      return AppendShape(key, as_shape());
    case AttrKind::kTensor: {
      const Tensor& tensor = as_tensor();
      key += static_cast<char>(tensor.dtype());
      AppendShape(key, tensor.shape());
      if (!kPlainData.contains(tensor.dtype()) || tensor.bytes() > kLargestTensorKey) {
        return AppendNumber(key, reinterpret_cast<intptr_t>(tensor.data()));
      }
      key.append(tensor.data<char>(), tensor.bytes());
      return;
    }
    case AttrKind::kList:
      AppendNumber(key, as_list().size());
      for (const AttrValue& item : as_list()) item.AppendKey(key);
      return;
    default:
      AppendNumber(key, boxed_ ? reinterpret_cast<intptr_t>(boxed_.get()) : number_);
  }
}

void AttrValue::ThrowWrongKind(AttrKind wanted) const {
  Throw(Code::kInvalidArgument, "expected an attribute of kind ", wanted, ", but got ", *this);
}

std::string ToString(const AttrValue& value) {
  switch (value.kind()) {
    case AttrKind::kBool:
      return StrCat(value.as_bool());
    case AttrKind::kInt:
      return StrCat(value.as_int());
    case AttrKind::kFloat:
      return StrCat(value.as_float());
    case AttrKind::kType:
      return ToString(value.as_type());
    case AttrKind::kString:
      return StrCat("'", value.as_string(), "'");
    case AttrKind::kShape:
      return ToString(value.as_shape());
    case AttrKind::kTensor:
      return ToString(value.as_tensor());
    case AttrKind::kObject:
      return value.as_object().Describe();
    case AttrKind::kList:
      return StrCat("[", StrJoin(value.as_list(), ","), "]");
    default:
      return StrCat("<", value.kind(), ">");
  }
}

Attrs::Attrs(std::initializer_list<Attr> entries) : entries_(entries) {}
Attrs::Attrs(const Attrs&) = default;
Attrs::Attrs(Attrs&&) noexcept = default;
Attrs& Attrs::operator=(const Attrs&) = default;
Attrs& Attrs::operator=(Attrs&&) noexcept = default;
Attrs::~Attrs() = default;

const AttrValue* Attrs::Find(std::string_view name) const {
  for (const Attr& entry : entries_) {
    if (entry.name == name) return &entry.value;
  }
  return nullptr;
}

Attrs& Attrs::Set(std::string_view name, AttrValue value) {
  Remove(name).entries_.push_back({name, std::move(value)});
  return *this;
}

Attrs& Attrs::Remove(std::string_view name) {
  for (int i = 0; i < entries_.size(); ++i) {
    if (entries_[i].name == name) entries_.erase(i--);
  }
  return *this;
}

}  // namespace rillflow
