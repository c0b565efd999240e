// An op's inputs, attributes and outputs, parsed from one line:
//
//   Split(split_dim: int32, value: T; num_split: int) -> output: num_split * T
//   Cumsum(x: T, axis: Tidx; exclusive: bool = false, reverse: bool = false) -> out: T
//   If(cond: Tcond, input: *Tin; Tout: list(type), then_branch: func, ...) -> output: *Tout
//
// An argument's type is a dtype, a type attribute, `N * type` for a list of one type, or `*T` for
// a list of several. Attributes that follow from the inputs (T, Tidx, N, Tin) are not declared.
// The kinds are bool, int, float, string, {'A', 'B'}, type, shape, tensor, func and list(kind).
// Defaults are written as 1, 0.5, true, 'text', int32, [1, 1], and `unknown` for a shape.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/attributes.h"

namespace rillflow {

struct AttrDef {
  std::string_view name;
  // For a list, the kind of its items.
  AttrKind kind = AttrKind::kNone;
  bool is_list = false;
  // Whether it follows from the inputs.
  bool is_inferred = false;
  // Of kind kNone if there is no default.
  AttrValue default_value;
  DTypeSet allowed_types = kAllDTypes;
  std::vector<std::string> allowed_strings;
};

// The attributes are indices into Signature::attrs, or -1.
struct ArgDef {
  bool is_list() const { return length_attr >= 0; }

  std::string_view name;
  DType dtype = DType::kInvalid;
  int type_attr = -1;
  // An int, or the list of types of a list of several.
  int length_attr = -1;
};

struct Signature {
  static constexpr int kMostAttrs = 32;

  explicit Signature(std::string_view text);

  // -1 if there is none of that name.
  int FindAttr(std::string_view attr_name) const;

  // How many of `total` inputs belong to each argument. Throws if they cannot be shared out.
  Dims InputCounts(const Attrs& given, int total) const;

  std::string_view name;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  // The declared ones in order, then the inferred ones.
  std::vector<AttrDef> attrs;
  bool has_input_lists = false;
};

}  // namespace rillflow
