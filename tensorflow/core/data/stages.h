// The kinds of dataset that touch no files. Each function checks its arguments.
#pragma once

#include <optional>

#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/data/element_function.h"

namespace rillflow::data {

// How a stage may spread its work.
struct Parallelism {
  // Or kAutotune.
  int64_t calls = kAutotune;
  // If absent, the pipeline's options say.
  std::optional<bool> keeps_order;
};

// Two zeros ask for fresh ones. With `varies`, each pass draws its own from them.
struct Seeds {
  int64_t first = 0;
  int64_t second = 0;
  bool varies = false;
};

// sources.cc
Stage Range(int64_t start, int64_t stop, int64_t step, DType dtype);
// Elements of `width` tensors each.
Stage Listed(Element tensors, int64_t width);
Stage Slices(Element tensors);
Stage Generated(ElementFunction begin, ElementFunction next, ElementFunction finish);
// A dataset of these elements, which no op made.
DatasetRef MakeWindow(Element tensors, Contents components);

// sequencing.cc
Stage Unchanged(DatasetRef input);
Stage Take(DatasetRef input, int64_t count);
Stage Skip(DatasetRef input, int64_t count);
Stage Repeat(DatasetRef input, int64_t count);
Stage Shard(DatasetRef input, int64_t shards, int64_t index);
Stage Concatenation(DatasetRef first, DatasetRef second);
Stage Zip(std::vector<DatasetRef> inputs);
Stage AssertCardinality(DatasetRef input, int64_t expected);

// mapping.cc. Without `keeps_count`, an out-of-range error in the function ends the dataset.
Stage Map(DatasetRef input, ElementFunction function, bool keeps_count,
          std::optional<Parallelism> parallelism);
Stage Filter(DatasetRef input, ElementFunction predicate);
Stage TakeWhile(DatasetRef input, ElementFunction predicate);
Stage Scan(DatasetRef input, Element state, ElementFunction function);
Stage Unique(DatasetRef input);
Stage IgnoreErrors(DatasetRef input, bool logs);
Stage Prefetch(DatasetRef input, int64_t size);

// interleaving.cc
Stage Interleave(DatasetRef input, ElementFunction function, int64_t cycle_length,
                 int64_t block_length, std::optional<Parallelism> parallelism = {},
                 int64_t buffer_size = kAutotune);
Stage Choose(DatasetRef selector, std::vector<DatasetRef> inputs, bool stops_on_empty);

// batching.cc. The sizes are used in turn.
Stage Batch(DatasetRef input, Dims sizes, bool drops_remainder);
Stage PaddedBatch(DatasetRef input, int64_t size, bool drops_remainder, std::vector<Shape> shapes,
                  Element paddings);
Stage Unbatch(DatasetRef input);

// grouping.cc
Stage Window(DatasetRef input, int64_t size, int64_t shift, int64_t stride, bool drops_remainder);
Stage GroupByWindow(DatasetRef input, ElementFunction key, ElementFunction reduce,
                    ElementFunction window_size);
Stage GroupByReducer(DatasetRef input, ElementFunction key, ElementFunction begin,
                     ElementFunction reduce, ElementFunction finish);

// shuffling.cc. A size of kUnknownCount holds the whole input.
Stage Shuffle(DatasetRef input, int64_t size, Seeds seeds);
Stage RandomNumbers(Seeds seeds);

// memory_cache.cc
Stage MemoryCache(DatasetRef input);

// Shared by the stages.
inline int64_t CeilingOfRatio(int64_t count, int64_t size) {
  return count / size + (count % size != 0);
}
// Row `index` of each tensor, sharing the data.
void ViewRow(const Element& tensors, int64_t index, Element& row);
// The size of the first axis, which all the tensors must have and agree on.
int64_t CountRows(const Element& tensors);

}  // namespace rillflow::data
