// Reading tensors from a checkpoint. Damage gives a data-loss error that names the file.
#pragma once

#include "tensorflow/core/formats/checkpoint/bundle_index.h"
#include "tensorflow/core/platform/file_system.h"

namespace rillflow {

// For one thread at a time, which is the one that opens the files.
class BundleReader {
 public:
  explicit BundleReader(const std::string& prefix);

  // Those of slices, which start with a null byte, included.
  const std::map<std::string, BundleEntry>& entries() const { return index_.entries; }
  // Throws a not-found error if there is none.
  const BundleEntry& Find(const std::string& name) const;
  // Throws an unimplemented error for a variant, or a dtype that we lack.
  DType dtype(const std::string& name) const;

  Tensor Read(const std::string& name);
  Tensor Read(const std::string& name, const TensorSlice& slice);
  // Throws whatever Read would, but keeps no large tensor in memory.
  void Verify(const std::string& name);
  // Whether ReadInto works: the tensor is plain data, in one piece, in a local file.
  bool CanReadInPlace(const std::string& name) const;
  // Overwrites a tensor of its dtype and shape, even if it then throws.
  void ReadInto(const std::string& name, const Tensor& tensor);

 private:
  // The file, having checked that it can hold the entry.
  files::ReadableFile& FileOf(const std::string& name, const BundleEntry& entry);
  // The checksum of the entry's bytes, which go to `to` unless it is null.
  uint32_t Scan(const std::string& name, const BundleEntry& entry, char* to);
  // `name` is the whole tensor's, if the entry is a slice's.
  Tensor ReadEntry(const std::string& name, const BundleEntry& entry);
  Tensor ReadStrings(const std::string& name, const BundleEntry& entry);
  void Require(bool is_intact, const std::string& name, const BundleEntry& entry,
               std::string_view problem) const;

  std::string prefix_;
  BundleIndex index_;
  bool is_local_;
  std::map<int, std::unique_ptr<files::ReadableFile>> shards_;
};

}  // namespace rillflow
