// Handing attribute values to C callers. All throw if the value is of another kind, and write at
// most `room` entries.
#pragma once

#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/tf_operation.h"
#include "tensorflow/core/framework/attributes.h"

namespace rillflow::c {

// `kind` is that of the value or its items, or kNone to go by the value.
TF_AttrMetadata MetadataOf(const AttrValue& value, AttrKind kind);

void Get(const AttrValue& value, int32_t* to);
void Get(const AttrValue& value, int64_t* to);
void Get(const AttrValue& value, float* to);
void Get(const AttrValue& value, unsigned char* to);
void Get(const AttrValue& value, TF_DataType* to);
void Get(const AttrValue& value, TF_Tensor** to);

// The items that there is room for.
std::span<const AttrValue> FirstItems(const AttrValue& list, const void* to, int room);

template <typename T>
void GetList(const AttrValue& list, T* to, int room) {
  for (const AttrValue& item : FirstItems(list, to, room)) Get(item, to++);
}

void GetString(const AttrValue& value, void* to, size_t room);
void GetStringList(const AttrValue& list, void** values, size_t* lengths, int room, void* storage,
                   size_t storage_size);

}  // namespace rillflow::c

// Defines the C functions `getter` and `getterList`. It needs a function With(owner, name, status,
// use), which finds the attribute.
#define RF_ATTR_GETTERS(Owner, getter, Type)                                                 \
  void getter(Owner* owner, const char* name, Type* to, TF_Status* status) {                 \
    With(owner, name, status, [&](const AttrValue& value) { Get(value, to); });              \
  }                                                                                          \
  void getter##List(Owner* owner, const char* name, Type* to, int room, TF_Status* status) { \
    With(owner, name, status, [&](const AttrValue& list) { GetList(list, to, room); });      \
  }
