#include "tensorflow/core/formats/checkpoint/bundle_index.h"

#include <cinttypes>
#include <cstdio>

#include "tensorflow/core/formats/checkpoint/sorted_table.h"
#include "tensorflow/core/formats/message_arena.h"
#include "tensorflow/core/formats/records/checksum.h"
#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/framework/tensor_slice.upb.h"
#include "tensorflow/core/framework/versions.upb.h"
#include "tensorflow/core/platform/staged_files.h"
#include "tensorflow/core/protobuf/tensor_bundle.upb.h"

namespace rillflow {
namespace {

constexpr int kVersion = 1;

std::string EncodeHeader(int num_shards) {
  const MessageArena arena;
  auto* header = Allocated(tensorflow_BundleHeaderProto_new(arena.get()));
  tensorflow_BundleHeaderProto_set_num_shards(header, num_shards);
  tensorflow_VersionDef_set_producer(
      Allocated(tensorflow_BundleHeaderProto_mutable_version(header, arena.get())), kVersion);
  size_t size;
  const char* bytes = Allocated(tensorflow_BundleHeaderProto_serialize(header, arena.get(), &size));
  return {bytes, size};
}

int DecodeHeader(std::string_view bytes) {
  const MessageArena arena;
  const auto* header = tensorflow_BundleHeaderProto_parse(bytes.data(), bytes.size(), arena.get());
  RF_REQUIRE(header, "its header cannot be parsed");
  const auto* version = tensorflow_BundleHeaderProto_version(header);
  if (version && tensorflow_VersionDef_min_consumer(version) > kVersion) {
    Throw(Code::kUnimplemented, "it is in a newer version of the format");
  }
  if (tensorflow_BundleHeaderProto_endianness(header) != tensorflow_BundleHeaderProto_LITTLE) {
    Throw(Code::kUnimplemented, "it was written on a big-endian machine");
  }
  return tensorflow_BundleHeaderProto_num_shards(header);
}

std::string EncodeEntry(const BundleEntry& entry) {
  MessageArena arena;
  auto* proto = Allocated(tensorflow_BundleEntryProto_new(arena.get()));
  tensorflow_BundleEntryProto_set_dtype(proto, entry.dtype_number);
  tensorflow_BundleEntryProto_set_shape(proto, ShapeToProto(entry.shape, arena));
  tensorflow_BundleEntryProto_set_shard_id(proto, entry.shard);
  tensorflow_BundleEntryProto_set_offset(proto, entry.offset);
  tensorflow_BundleEntryProto_set_size(proto, entry.size);
  tensorflow_BundleEntryProto_set_crc32c(proto, entry.masked_checksum);
  for (const TensorSlice& slice : entry.slices) {
    auto* added = Allocated(tensorflow_BundleEntryProto_add_slices(proto, arena.get()));
    for (const auto [start, length] : slice.extents) {
      auto* extent = Allocated(tensorflow_TensorSliceProto_add_extent(added, arena.get()));
      tensorflow_TensorSliceProto_Extent_set_start(extent, start);
      if (length != Extent::kWhole) tensorflow_TensorSliceProto_Extent_set_length(extent, length);
    }
  }
  size_t size;
  const char* bytes = Allocated(tensorflow_BundleEntryProto_serialize(proto, arena.get(), &size));
  return {bytes, size};
}

TensorSlice DecodeSlice(const tensorflow_TensorSliceProto* proto, const Shape& whole) {
  TensorSlice slice = {whole, {}};
  size_t count;
  const auto* const* extents = tensorflow_TensorSliceProto_extent(proto, &count);
  for (const auto* extent : std::span(extents, count)) {
    slice.extents.push_back({tensorflow_TensorSliceProto_Extent_start(extent),
                             tensorflow_TensorSliceProto_Extent_has_length(extent)
                                 ? tensorflow_TensorSliceProto_Extent_length(extent)
                                 : Extent::kWhole});
  }
  RF_REQUIRE(slice.is_valid(), "a slice lies outside its tensor");
  return slice;
}

BundleEntry DecodeEntry(std::string_view bytes, int num_shards) {
  const MessageArena arena;
  const auto* proto = tensorflow_BundleEntryProto_parse(bytes.data(), bytes.size(), arena.get());
  RF_REQUIRE(proto, "an entry cannot be parsed");
  BundleEntry entry = {tensorflow_BundleEntryProto_dtype(proto),
                       ShapeFromProto(tensorflow_BundleEntryProto_shape(proto)),
                       tensorflow_BundleEntryProto_shard_id(proto),
                       tensorflow_BundleEntryProto_offset(proto),
                       tensorflow_BundleEntryProto_size(proto),
                       tensorflow_BundleEntryProto_crc32c(proto)};
  RF_REQUIRE(entry.shape.is_fully_defined() && entry.shape.num_elements() >= 0 &&
                 entry.shard >= 0 && entry.shard < num_shards && entry.offset >= 0 &&
                 entry.size >= 0,
             "an entry has an impossible shape or place");
  size_t count;
  const auto* const* slices = tensorflow_BundleEntryProto_slices(proto, &count);
  for (const auto* slice : std::span(slices, count)) {
    entry.slices.push_back(DecodeSlice(slice, entry.shape));
  }
  return entry;
}

[[noreturn]] void ThrowAbsent(const std::string& prefix) {
  if (files::Exists(prefix) && !files::IsDirectory(prefix)) {
    Throw(Code::kDataLoss, prefix, " is not a checkpoint's prefix, which is the path of its index ",
          "without '.index'. The one-file format of TensorFlow 0.11 is not supported");
  }
  Throw(Code::kNotFound, "Failed to find any matching files for ", prefix, ": there is no ",
        IndexPath(prefix));
}

}  // namespace

BundleIndex BundleIndex::Read(const std::string& prefix) {
  files::RecoverStagedFiles(files::DirectoryOf(prefix), files::BaseName(prefix));
  const std::string path = IndexPath(prefix);
  if (!files::Exists(path)) ThrowAbsent(prefix);
  const std::string bytes = files::ReadFile(path);
  try {
    const SortedTable table = DecodeTable(bytes);
    RF_REQUIRE(table.contains(""), "it has no header");
    BundleIndex index = {DecodeHeader(table.at("")), {}};
    for (const auto& [key, value] : table) {
      if (key.empty()) continue;
      index.entries.emplace_hint(index.entries.end(), key, DecodeEntry(value, index.num_shards));
    }
    return index;
  } catch (const Error& error) {
    Throw(error.code() == Code::kUnimplemented ? error.code() : Code::kDataLoss, "cannot read ",
          path, ": ", error.message());
  }
}

void BundleIndex::Write(const std::string& prefix) const {
  SortedTable table = {{"", EncodeHeader(num_shards)}};
  for (const auto& [key, entry] : entries) table.emplace_hint(table.end(), key, EncodeEntry(entry));
  files::WriteFile(IndexPath(prefix), EncodeTable(table));
}

void BundleIndex::Add(const std::string& key, BundleEntry entry) {
  RF_REQUIRE(!key.empty(), "a tensor in a checkpoint needs a name");
  const auto [place, is_new] = entries.try_emplace(key, std::move(entry));
  if (is_new) return;
  BundleEntry& first = place->second;
  RF_REQUIRE(!first.slices.empty() && !entry.slices.empty(), "the checkpoint would hold '", key,
             "' twice");
  RF_REQUIRE(first.shape == entry.shape && first.dtype_number == entry.dtype_number,
             "the slices of '", key, "' disagree on its dtype or shape");
  first.slices.insert(first.slices.end(), entry.slices.begin(), entry.slices.end());
}

std::string IndexPath(const std::string& prefix) { return prefix + ".index"; }

std::string DataPath(const std::string& prefix, int shard, int num_shards) {
  return prefix + ".data" + ShardSuffix(shard, num_shards);
}

std::string ShardSuffix(int64_t shard, int64_t num_shards) {
  char text[64];
  std::snprintf(text, sizeof text, "-%05" PRId64 "-of-%05" PRId64, shard, num_shards);
  return text;
}

uint32_t ChecksumWithLength(uint64_t length, uint32_t before) {
  return Checksum(BytesOf(length).substr(0, length > UINT32_MAX ? 8 : 4), before);
}

}  // namespace rillflow
