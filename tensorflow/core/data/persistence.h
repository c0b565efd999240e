// Keeping the first whole pass over a dataset in files, for the later passes to read.
#pragma once

#include <functional>
#include <memory>

#include "tensorflow/core/data/file_stages.h"

namespace rillflow::data {

// A number, for a draft that no other writer shares.
std::string RandomName();

// Writes to a draft, which goes away unless it is committed.
class Sink {
 public:
  explicit Sink(std::string draft) : draft_(std::move(draft)) {}
  virtual ~Sink() {
    try {
      if (!draft_.empty()) files::RemoveTree(draft_);
    } catch (const Error&) {
      // Nothing reads a draft that is left behind.
    }
  }
  virtual void Write(const Element& element) = 0;
  virtual void Commit() = 0;

 protected:
  std::string draft_;
};

struct Persistence {
  // Null while there is no complete copy.
  std::function<DatasetRef()> find;
  std::function<std::unique_ptr<Sink>()> create;
};

Stage Persisted(DatasetRef input, Persistence persistence);

}  // namespace rillflow::data
