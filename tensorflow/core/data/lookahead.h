// Computing elements before they are asked for, on other threads.
#pragma once

#include "tensorflow/core/data/dataset.h"

namespace rillflow::data {

struct Lookahead {
  // Writes the result for an input. With none, elements pass as they are.
  std::function<void(const Element& input, Element& result)> transform;
  Contents result_types;
  // The threads take turns at the input, and transform at the same time.
  int threads = 1;
  // How far they run ahead. They always may by one element.
  int64_t most_elements = 1;
  int64_t most_bytes = INT64_MAX;
  bool keeps_order = true;
  // Handing an element to another thread costs more than cheap work does. So unless this is set,
  // the consumer does the work itself until that proves slow.
  bool starts_at_once = false;
};

// Errors arrive in the places of their elements.
IteratorPtr RunAhead(Input input, Lookahead plan);

// A buffer that the library sizes for this dataset, within `most_bytes`.
Lookahead AutomaticBuffer(const Dataset& dataset, const Settings& settings, int64_t most_bytes);

// The threads for `requested` parallel calls, or kAutotune, of work with these traits.
int ThreadsFor(int64_t requested, uint32_t traits, const Settings& settings);

}  // namespace rillflow::data
