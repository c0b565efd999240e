// A checkpoint, or tensor bundle, is the file "<prefix>.index", which says where each tensor lies
// in the files "<prefix>.data-00000-of-00002" and so on.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tensorflow/core/formats/checkpoint/slices.h"

namespace rillflow {

struct BundleEntry {
  // The number in the file, since it may be that of a dtype that we lack.
  int dtype_number = 0;
  Shape shape;
  int shard = 0;
  int64_t offset = 0;
  int64_t size = 0;
  uint32_t masked_checksum = 0;
  // If there are any, they have the bytes, each under its own key.
  std::vector<TensorSlice> slices;
};

struct BundleIndex {
  // First finishes a save that was cut short. Throws a not-found or data-loss error.
  static BundleIndex Read(const std::string& prefix);
  void Write(const std::string& prefix) const;

  // Throws if the key is taken, unless both entries list slices of one tensor.
  void Add(const std::string& key, BundleEntry entry);

  int num_shards = 1;
  std::map<std::string, BundleEntry> entries;
};

std::string IndexPath(const std::string& prefix);
std::string DataPath(const std::string& prefix, int shard, int num_shards);
// "-00001-of-00004".
std::string ShardSuffix(int64_t shard, int64_t num_shards);

// Strings are stored as their lengths, a checksum of those, and their bytes. This continues the
// checksum with one length.
uint32_t ChecksumWithLength(uint64_t length, uint32_t before);

}  // namespace rillflow
