// Elements in a TFRecord file, with a TensorProto for each component.
#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "tensorflow/core/data/file_stages.h"
#include "tensorflow/core/formats/records/records.h"

namespace rillflow::data {

void WriteElement(RecordWriter& writer, const Element& element);

// Only the number of elements tells that a shard is missing or cut. It is compared once each file
// has been read to its end, in whatever order and on whatever thread.
class Tally {
 public:
  Tally(std::string directory, int64_t expected, size_t num_files)
      : directory_(std::move(directory)), expected_(expected), num_files_(num_files) {
    Check();
  }

  void Add(const std::string& path, int64_t count) {
    const std::lock_guard lock(mutex_);
    if (files_.insert(path).second) total_ += count;
    Check();
  }

 private:
  void Check() const {
    if (files_.size() < num_files_ || total_ == expected_) return;
    Throw(Code::kDataLoss, directory_, " holds ", total_, " elements, but ", expected_,
          " were saved: a shard is missing, or was altered");
  }

  const std::string directory_;
  const int64_t expected_;
  const size_t num_files_;
  std::mutex mutex_;
  std::set<std::string> files_;
  int64_t total_ = 0;
};

// A dataset that no op of the user's has made.
DatasetRef Unnamed(Stage stage, const Contents& components);

DatasetRef ElementsIn(std::vector<std::string> paths, files::Compression compression,
                      const Contents& components, std::shared_ptr<Tally> tally = nullptr);

}  // namespace rillflow::data
