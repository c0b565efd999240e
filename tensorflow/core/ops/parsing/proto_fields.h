// How chosen fields of any message type are encoded, from the descriptors in an op's attributes.
#pragma once

#include <string>
#include <vector>

#include "tensorflow/core/formats/wire.h"
#include "tensorflow/core/framework/op_context.h"

namespace rillflow {

struct ProtoField {
  // Between an element of a numeric or bool tensor and the number on the wire.
  void Store(uint64_t word, const Tensor& to, int64_t i) const;
  uint64_t Load(const Tensor& from, int64_t i) const;

  uint32_t number;
  // Of one value.
  WireType wire_type;
  // The narrowest dtype that holds its values. A tensor may be twice as wide.
  DType dtype;
  bool is_zigzag, is_repeated, is_packed;
  // The value of an absent field: a number as on the wire, or a string.
  uint64_t default_word = 0;
  std::string default_text = "";
};

// Kernel state: the op's `field_names` in its `message_type`.
struct ProtoFields : Object {
  explicit ProtoFields(const OpContext& context);
  std::string Describe() const override { return "<fields of a message type>"; }

  // Throws unless field i can be held in this dtype.
  void RequireDType(int i, DType dtype) const;

  std::vector<std::string> names;
  std::vector<ProtoField> fields;
};

}  // namespace rillflow
