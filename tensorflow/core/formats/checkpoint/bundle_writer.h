// Writing checkpoints. The one that a prefix held stays until the new one is whole and on disk.
#pragma once

#include <span>

#include "tensorflow/core/formats/checkpoint/bundle_index.h"
#include "tensorflow/core/platform/file_streams.h"
#include "tensorflow/core/platform/staged_files.h"

namespace rillflow {

class BundleWriter {
 public:
  explicit BundleWriter(const std::string& prefix);

  // With a slice, `tensor` is that part of the tensor called `name`.
  void Add(const std::string& name, const Tensor& tensor,
           const std::optional<TensorSlice>& slice = std::nullopt);
  // Without this, nothing is saved.
  void Finish();

 private:
  void AddWhole(const std::string& key, const Tensor& tensor);

  std::string prefix_;
  files::StagedFiles staged_;
  std::string draft_;
  files::OutputStream data_;
  int64_t size_ = 0;
  BundleIndex index_;
};

// Makes one checkpoint of several, which it uses up.
void MergeBundles(std::span<const std::string> parts, const std::string& prefix);

}  // namespace rillflow
