// What the runtime asks of the language that calls it. With no hooks set, as in a C program,
// these do nothing.
#pragma once

#include "tensorflow/core/graph/graph.h"

namespace rillflow {

struct HostLanguage {
  // Lets the language's other threads run. Returns a token for `resume`, or null if they can.
  void* (*suspend)() = nullptr;
  void (*resume)(void* token) = nullptr;
  // Throws if the user has asked to stop, as with Ctrl-C. It may be called in a blocking region.
  void (*check_interrupt)() = nullptr;
  // The user's line that is running, or null.
  Ref<Origin> (*current_origin)() = nullptr;
};

// Set once, before any op runs.
extern HostLanguage host_language;

// A stretch of long work or waiting.
class BlockingRegion {
 public:
  explicit BlockingRegion(bool is_long = true)
      : token_(is_long && host_language.suspend ? host_language.suspend() : nullptr) {}
  BlockingRegion(const BlockingRegion&) = delete;
  ~BlockingRegion() {
    if (token_) host_language.resume(token_);
  }

 private:
  void* token_;
};

}  // namespace rillflow
