#include "tensorflow/core/ops/parsing/descriptors.h"

#include "google/protobuf/descriptor.upb.h"
#include "tensorflow/core/formats/message_arena.h"

namespace rillflow {
namespace {

constexpr unsigned char kOwnSchemas[] = {
#include "tensorflow/core/formats/descriptors.inc"
};

}  // namespace

DescriptorPool LoadDescriptors(std::string_view source) {
  constexpr std::string_view kPrefix = "bytes://";
  if (source.starts_with(kPrefix)) {
    source.remove_prefix(kPrefix.size());
  } else if (source.empty() || source == "local://") {
    source = {reinterpret_cast<const char*>(kOwnSchemas), sizeof kOwnSchemas};
  } else {
    Throw(Code::kUnimplemented,
          "the op does not read descriptors from a file; tf.io.decode_proto and "
          "tf.io.encode_proto do so for it");
  }
  MessageArena arena;
  const auto* set =
      google_protobuf_FileDescriptorSet_parse(source.data(), source.size(), arena.get());
  RF_REQUIRE(set, "descriptor_source does not hold a FileDescriptorSet");
  DescriptorPool pool(Allocated(upb_DefPool_New()), upb_DefPool_Free);
  size_t count;
  const auto* files = google_protobuf_FileDescriptorSet_file(set, &count);
  for (size_t i = 0; i < count; ++i) {
    upb_Status status;
    upb_Status_Clear(&status);
    RF_REQUIRE(upb_DefPool_AddFile(pool.get(), files[i], &status),
               "a descriptor is invalid: ", upb_Status_ErrorMessage(&status));
  }
  return pool;
}

}  // namespace rillflow
