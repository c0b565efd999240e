// Attribute values from the arguments of the C setters. All throw at a bad count or pointer.
#pragma once

#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/core/framework/attributes.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow::c {

AttrValue StringListAttr(const void* const* values, const size_t* lengths, int count);
AttrValue IntListAttr(const int64_t* values, int count);
AttrValue FloatListAttr(const float* values, int count);
AttrValue BoolListAttr(const unsigned char* values, int count);
AttrValue TypeListAttr(const TF_DataType* values, int count);
AttrValue ShapeListAttr(const int64_t* const* dims, const int* num_dims, int count);

// From and to a serialized AttrValue. Without `find`, a function reads as its name, a string.
AttrValue ParseAttr(std::string_view bytes, FunctionRef<Ref<Function>(std::string_view)> find);
AttrValue ParseAttr(std::string_view bytes);
std::string SerializeAttr(const AttrValue& value);

}  // namespace rillflow::c
