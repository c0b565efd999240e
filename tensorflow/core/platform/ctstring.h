// TF_TString, the element of a string tensor in the C API. The layout is part of the ABI, and is
// written here for little-endian machines. A function that runs out of memory changes nothing, and
// returns null if it returns a pointer.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The two lowest bits of each form's `size`. The number of bytes lies above them.
typedef enum TF_TString_Type {
  TF_TSTR_SMALL = 0,   // The bytes lie in the struct.
  TF_TSTR_LARGE = 1,   // They come from malloc.
  TF_TSTR_OFFSET = 2,  // They lie at a distance from the struct, and are read-only.
  TF_TSTR_VIEW = 3,    // They are somebody else's, and are read-only.
  TF_TSTR_TYPE_MASK = 3
} TF_TString_Type;

// Keeps the bytes of a view alive by counting references.
struct TStringOwnerCApi;
typedef void (*tstring_owner_ref_t)(struct TStringOwnerCApi* owner);
typedef bool (*tstring_owner_unref_t)(struct TStringOwnerCApi* owner);
typedef struct TStringOwnerCApi {
  tstring_owner_ref_t ref;
  tstring_owner_unref_t unref;
  void* obj;
} TStringOwnerCApi;

enum { TF_TString_SmallCapacity = 22 };

typedef struct TF_TString_Small {
  uint8_t size;
  char str[TF_TString_SmallCapacity + 1];
} TF_TString_Small;

typedef struct TF_TString_Large {
  size_t size;
  size_t cap;  // Without the terminating zero.
  char* ptr;
} TF_TString_Large;

typedef struct TF_TString_Offset {
  uint32_t size;
  uint32_t offset;
  uint32_t count;
} TF_TString_Offset;

typedef struct TF_TString_View {
  size_t size;
  const char* ptr;
  TStringOwnerCApi* owner_ref;
} TF_TString_View;

typedef struct TF_TString_Raw {
  uint8_t raw[24];
} TF_TString_Raw;

typedef struct TF_TString {
  union {
    TF_TString_Small smll;
    TF_TString_Large large;
    TF_TString_Offset offset;
    TF_TString_View view;
    TF_TString_Raw raw;
  } u;
} TF_TString;

// Makes an empty string of uninitialized memory.
static inline void TF_TString_Init(TF_TString* string) { memset(string, 0, sizeof *string); }

static inline TF_TString_Type TF_TString_GetType(const TF_TString* string) {
  return (TF_TString_Type)(string->u.raw.raw[0] % 4);
}

static inline size_t TF_TString_GetSize(const TF_TString* string) {
  const TF_TString_Type type = TF_TString_GetType(string);
  if (type == TF_TSTR_SMALL) return string->u.smll.size / 4;
  return (type == TF_TSTR_OFFSET ? string->u.offset.size : string->u.large.size) / 4;
}

// 0 for the read-only forms.
static inline size_t TF_TString_GetCapacity(const TF_TString* string) {
  if (TF_TString_GetType(string) == TF_TSTR_LARGE) return string->u.large.cap;
  return TF_TString_GetType(string) == TF_TSTR_SMALL ? TF_TString_SmallCapacity : 0;
}

// The bytes of the read-only forms need not end in a zero.
static inline const char* TF_TString_GetDataPointer(const TF_TString* string) {
  const TF_TString_Type type = TF_TString_GetType(string);
  if (type == TF_TSTR_SMALL) return string->u.smll.str;
  if (type == TF_TSTR_OFFSET) return (const char*)string + string->u.offset.offset;
  return type == TF_TSTR_LARGE ? string->u.large.ptr : string->u.view.ptr;
}

// Leaves it empty.
static inline void TF_TString_Dealloc(TF_TString* string) {
  const TF_TString_Type type = TF_TString_GetType(string);
  if (type == TF_TSTR_LARGE) free(string->u.large.ptr);
  if (type == TF_TSTR_VIEW && string->u.view.owner_ref) {
    string->u.view.owner_ref->unref(string->u.view.owner_ref);
  }
  TF_TString_Init(string);
}

// Replaces the string by one of `size` bytes with room for `room`, which starts with `kept` bytes
// from `bytes`. Those may be the string's own.
static inline char* TF_TString_Rebuild(TF_TString* string, const char* bytes, size_t kept,
                                       size_t size, size_t room) {
  TF_TString fresh;
  char* data = fresh.u.smll.str;
  TF_TString_Init(&fresh);
  if (room > TF_TString_SmallCapacity) {
    if (room > SIZE_MAX / 4) return NULL;
    fresh.u.large.size = size * 4 + TF_TSTR_LARGE;
    fresh.u.large.cap = room | 15;
    fresh.u.large.ptr = data = (char*)malloc(fresh.u.large.cap + 1);
    if (!data) return NULL;
  } else {
    fresh.u.smll.size = (uint8_t)(size * 4);
  }
  if (kept) memcpy(data, bytes, kept);
  data[size] = 0;
  TF_TString_Dealloc(string);
  *string = fresh;
  return (char*)TF_TString_GetDataPointer(string);
}

// Keeps the bytes that fit. Further ones are uninitialized.
static inline char* TF_TString_ResizeUninitialized(TF_TString* string, size_t size) {
  const size_t old_size = TF_TString_GetSize(string);
  const size_t room = TF_TString_GetCapacity(string);
  if (size > TF_TString_SmallCapacity && size <= room && (size >= old_size || size >= room / 2)) {
    string->u.large.size = size * 4 + TF_TSTR_LARGE;
    string->u.large.ptr[size] = 0;
    return string->u.large.ptr;
  }
  return TF_TString_Rebuild(string, TF_TString_GetDataPointer(string),
                            size < old_size ? size : old_size, size, size);
}

static inline char* TF_TString_Resize(TF_TString* string, size_t size, char filler) {
  const size_t old_size = TF_TString_GetSize(string);
  char* data = TF_TString_ResizeUninitialized(string, size);
  if (data && size > old_size) memset(data + old_size, filler, size - old_size);
  return data;
}

// Copies the bytes of a read-only form first.
static inline char* TF_TString_GetMutableDataPointer(TF_TString* string) {
  if (TF_TString_GetCapacity(string)) return (char*)TF_TString_GetDataPointer(string);
  return TF_TString_ResizeUninitialized(string, TF_TString_GetSize(string));
}

static inline void TF_TString_Reserve(TF_TString* string, size_t room) {
  const size_t size = TF_TString_GetSize(string);
  if (room <= TF_TString_SmallCapacity || room <= TF_TString_GetCapacity(string)) return;
  TF_TString_Rebuild(string, TF_TString_GetDataPointer(string), size, size,
                     room > size ? room : size);
}

// At least doubles the room if it must grow.
static inline void TF_TString_ReserveAmortized(TF_TString* string, size_t room) {
  const size_t old_room = TF_TString_GetCapacity(string);
  if (room > old_room) TF_TString_Reserve(string, room / 2 < old_room ? 2 * old_room : room);
}

static inline void TF_TString_Copy(TF_TString* string, const char* bytes, size_t size) {
  TF_TString_Rebuild(string, bytes, size, size, size);
}

// `bytes` must not lie in the string.
static inline void TF_TString_AppendN(TF_TString* string, const char* bytes, size_t size) {
  const size_t old_size = TF_TString_GetSize(string);
  char* data;
  if (size == 0 || size > SIZE_MAX / 4) return;
  TF_TString_ReserveAmortized(string, old_size + size);
  data = TF_TString_ResizeUninitialized(string, old_size + size);
  if (data) memcpy(data + old_size, bytes, size);
}

static inline void TF_TString_Append(TF_TString* string, const TF_TString* tail) {
  TF_TString_AppendN(string, TF_TString_GetDataPointer(tail), TF_TString_GetSize(tail));
}

// Refers to `bytes`, and holds a reference to `owner` unless that is null.
static inline void TF_TString_AssignViewWithOwner(TF_TString* string, const char* bytes,
                                                  size_t size, TStringOwnerCApi* owner) {
  if (owner) owner->ref(owner);
  TF_TString_Dealloc(string);
  string->u.view.size = size * 4 + TF_TSTR_VIEW;
  string->u.view.ptr = bytes;
  string->u.view.owner_ref = owner;
}

static inline void TF_TString_AssignView(TF_TString* string, const char* bytes, size_t size) {
  TF_TString_AssignViewWithOwner(string, bytes, size, NULL);
}

// A copy of an owning form, or a view of a read-only one.
static inline void TF_TString_Assign(TF_TString* string, const TF_TString* source) {
  const char* bytes = TF_TString_GetDataPointer(source);
  const size_t size = TF_TString_GetSize(source);
  if (TF_TString_GetCapacity(source)) {
    TF_TString_Copy(string, bytes, size);
  } else if (TF_TString_GetType(source) == TF_TSTR_VIEW) {
    TF_TString_AssignViewWithOwner(string, bytes, size, source->u.view.owner_ref);
  } else {
    TF_TString_AssignView(string, bytes, size);
  }
}

// Takes the memory of a large `source`, which becomes empty. The other forms are assigned.
static inline void TF_TString_Move(TF_TString* string, TF_TString* source) {
  if (TF_TString_GetType(source) != TF_TSTR_LARGE) {
    TF_TString_Assign(string, source);
  } else if (string != source) {
    TF_TString_Dealloc(string);
    *string = *source;
    TF_TString_Init(source);
  }
}
