// The settings of an op that are not tensors.
#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

class Function;

// kObject is for private attributes, whose names start with "_" and which are never saved.
enum class AttrKind : uint8_t {
  kNone,
  kBool,
  kInt,
  kFloat,
  kType,
  kString,
  kShape,
  kTensor,
  kFunction,
  kObject,
  kList,
};
std::string ToString(AttrKind kind);

// Immutable and cheap to copy. Each accessor throws if the value is of another kind.
class AttrValue {
 public:
  AttrValue() = default;
  template <std::integral T>
  AttrValue(T value)
      : kind_(std::same_as<T, bool> ? AttrKind::kBool : AttrKind::kInt), number_(value) {}
  // Rounded to float32, which is all that a saved graph keeps.
  AttrValue(double value);
  AttrValue(DType value) : kind_(AttrKind::kType), number_(static_cast<int>(value)) {}
  AttrValue(const char* value) : AttrValue(std::string_view(value)) {}
  AttrValue(const std::string& value) : AttrValue(std::string_view(value)) {}
  AttrValue(std::string_view value);
  AttrValue(const Shape& value);
  AttrValue(const Tensor& value);
  // A list of ints.
  AttrValue(const Dims& values);
  template <typename T>
    requires std::same_as<T, Function> || std::derived_from<T, Object>
  AttrValue(Ref<T> value)
      : kind_(std::same_as<T, Function> ? AttrKind::kFunction : AttrKind::kObject),
        boxed_(std::move(value)) {}

  static AttrValue List(std::span<const AttrValue> items);
  template <typename Range>
  static AttrValue ListOf(const Range& range) {
    SmallVector<AttrValue, 8> items;
    for (const auto& item : range) items.push_back(item);
    return List(items);
  }

  AttrKind kind() const { return kind_; }
  bool as_bool() const { return Checked(AttrKind::kBool).number_; }
  int64_t as_int() const { return Checked(AttrKind::kInt).number_; }
  DType as_type() const { return static_cast<DType>(Checked(AttrKind::kType).number_); }
  // Accepts an int too.
  double as_float() const;
  const std::string& as_string() const;
  const Shape& as_shape() const;
  const Tensor& as_tensor() const;
  std::span<const AttrValue> as_list() const;
  Dims as_ints() const;
  Object& as_object() const { return static_cast<Object&>(*Checked(AttrKind::kObject).boxed_); }
  template <typename F = Function>
  Ref<F> as_function() const {
    return Ref<F>::Share(static_cast<F*>(Checked(AttrKind::kFunction).boxed_.get()));
  }

  // Appends bytes that are equal just when the values are. Functions, objects and large tensors
  // count by identity.
  void AppendKey(std::string& key) const;

 private:
  const AttrValue& Checked(AttrKind kind) const {
    if (kind_ != kind) [[unlikely]]
      ThrowWrongKind(kind);
    return *this;
  }
  [[noreturn]] void ThrowWrongKind(AttrKind wanted) const;

  AttrKind kind_ = AttrKind::kNone;
  int64_t number_ = 0;
  Ref<RefCounted> boxed_;
};
std::string ToString(const AttrValue& value);

struct Attr {
  // A literal, an op record's own, or the result of Intern.
  std::string_view name;
  AttrValue value;
};

// The attributes that a caller gave. Defaults stay in the op's record, and the types and lengths
// that follow from the inputs need not be given.
class Attrs {
 public:
  Attrs() {}
  Attrs(std::initializer_list<Attr> entries);
  Attrs(const Attrs&);
  Attrs(Attrs&&) noexcept;
  Attrs& operator=(const Attrs&);
  Attrs& operator=(Attrs&&) noexcept;
  ~Attrs();

  const AttrValue* Find(std::string_view name) const;
  Attrs& Set(std::string_view name, AttrValue value);
  Attrs& Remove(std::string_view name);

  bool empty() const { return entries_.empty(); }
  const Attr* begin() const { return entries_.begin(); }
  const Attr* end() const { return entries_.end(); }

 private:
  SmallVector<Attr, 3> entries_;
};

}  // namespace rillflow
