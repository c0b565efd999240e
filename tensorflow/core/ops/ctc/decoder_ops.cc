// Finding the likeliest labellings of frames.
#include <algorithm>
#include <map>

#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/ctc/frames.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::ctc {
namespace {

// A sparse matrix with a labelling in each row.
sparse::Entries AsRows(const std::vector<Positions>& rows) {
  Positions indices, values;
  int64_t longest = 0;
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    for (int64_t i = 0; i < std::ssize(rows[row]); ++i) indices.insert(indices.end(), {row, i});
    values.insert(values.end(), rows[row].begin(), rows[row].end());
    longest = std::max<int64_t>(longest, rows[row].size());
  }
  return {sparse::AsVector(indices).Reshaped({std::ssize(values), 2}),
          sparse::AsVector(values),
          {std::ssize(rows), longest}};
}

void DecoderShape(ShapeContext& context) {
  const int paths = context.num_outputs() / 3;
  for (int i = 0; i < paths; ++i) sparse::SetPartShapes(context, {.rank = 2}, {i, paths});
  context.set_output_shape(3 * paths, {FramesShape(context, 1)[1], paths});
}

void GreedyCpu(KernelContext& context) {
  const Tensor& logits = context.input(0);
  const int64_t batch = logits.dim(1), classes = logits.dim(2);
  const Dims lengths = ReadLengths(context, 1, Code::kFailedPrecondition);
  int64_t blank = context.attr("blank_index").as_int();
  RF_REQUIRE(blank >= -classes && blank < classes, "blank_index must be in [", -classes, ", ",
             classes, "), but is ", blank);
  if (blank < 0) blank += classes;
  const bool merges = context.attr("merge_repeated").as_bool();
  const Tensor best = nested::Compute("ArgMax", {logits, Tensor::Int(2)});
  const Tensor scores = Tensor::Zeros(DType::kFloat64, {batch, 1});
  std::vector<Positions> rows(batch);
  for (int64_t b = 0; b < batch; ++b) {
    for (int64_t t = 0, previous = -1; t < lengths[b]; ++t) {
      const int64_t frame = t * batch + b, label = best.data<int64_t>()[frame];
      scores.mutable_data<double>()[b] -= logits.DoubleAt(frame * classes + label);
      if (label != blank && !(merges && label == previous)) rows[b].push_back(label);
      previous = label;
    }
  }
  sparse::WriteEntries(context, AsRows(rows));
  context.set_output(3, nested::Converted(scores, logits.dtype()));
}

// Keeps the likeliest prefixes, each with the summed probability of the paths that spell it.
class BeamSearch {
 public:
  // An entry in this step and the next, a prefix, and its node among the children.
  static constexpr int64_t kBytesPerPlace = 168;

  BeamSearch(int64_t width, int64_t classes) : width_(width), blank_(classes - 1) {}

  void Step(const double* frame) {
    std::vector<Entry> next;
    // The extensions that are in the beam already, as a place in it and a label.
    std::vector<std::pair<int64_t, int64_t>> present;
    for (const Entry& entry : beam_) {
      const Prefix& prefix = prefixes_[entry.prefix];
      Entry same{entry.prefix, kNone, entry.total + frame[blank_]};
      if (prefix.parent != kNone) {
        double reached = entry.by_label;
        if (const int64_t place = prefixes_[prefix.parent].place; place != kNone) {
          reached = LogAdd(reached, Before(beam_[place], prefix.label));
          present.emplace_back(place, prefix.label);
        }
        same.by_label = reached + frame[prefix.label];
      }
      same.total = LogAdd(same.by_blank, same.by_label);
      if (std::isnan(same.total)) same.total = kLogZero;
      Offer(same, next);
    }
    std::ranges::sort(present);
    for (int64_t place = 0; place < std::ssize(beam_); ++place) {
      if (!IsWorthKeeping(beam_[place].total, next)) break;
      for (int64_t label = 0; label < blank_; ++label) {
        const double score = Before(beam_[place], label) + frame[label];
        if (IsWorthKeeping(score, next) &&
            !std::ranges::binary_search(present, std::pair(place, label))) {
          Offer({beam_[place].prefix, label, kLogZero, score, score}, next);
        }
      }
    }
    Adopt(std::move(next));
  }

  int64_t size() const { return beam_.size(); }
  double Score(int64_t place) const { return beam_[place].total; }
  Positions Labels(int64_t place) const {
    Positions labels;
    for (int64_t i = beam_[place].prefix; i != 0; i = prefixes_[i].parent) {
      labels.push_back(prefixes_[i].label);
    }
    std::ranges::reverse(labels);
    return labels;
  }

 private:
  static constexpr int64_t kNone = -1;

  struct Prefix {
    int64_t parent = kNone, label = kNone;
    // In the beam.
    int64_t place = kNone;
  };
  struct Entry {
    // A new entry has a label to add to the prefix, which is done only if it survives the step.
    int64_t prefix, added_label;
    // The log-probabilities of the paths that end in a blank, in a label, and in either.
    double by_blank = kLogZero, by_label = kLogZero, total = kLogZero;
  };

  static bool IsBetter(const Entry& a, const Entry& b) { return a.total > b.total; }

  // A label can repeat only after a blank.
  double Before(const Entry& entry, int64_t label) const {
    return prefixes_[entry.prefix].label == label ? entry.by_blank : entry.total;
  }
  bool IsWorthKeeping(double score, const std::vector<Entry>& heap) const {
    return score > (std::ssize(heap) < width_ ? kLogZero : heap.front().total);
  }
  void Offer(const Entry& entry, std::vector<Entry>& heap) const {
    heap.push_back(entry);
    std::ranges::push_heap(heap, IsBetter);
    if (std::ssize(heap) <= width_) return;
    std::ranges::pop_heap(heap, IsBetter);
    heap.pop_back();
  }
  void Adopt(std::vector<Entry> heap) {
    for (const Entry& entry : beam_) prefixes_[entry.prefix].place = kNone;
    std::ranges::sort_heap(heap, IsBetter);
    beam_ = std::move(heap);
    for (int64_t place = 0; place < size(); ++place) {
      Entry& entry = beam_[place];
      if (entry.added_label != kNone) {
        const auto [child, is_new] =
            children_.try_emplace({entry.prefix, entry.added_label}, prefixes_.size());
        if (is_new) prefixes_.push_back({entry.prefix, entry.added_label});
        entry.prefix = child->second;
      }
      prefixes_[entry.prefix].place = place;
    }
  }

  const int64_t width_, blank_;
  std::vector<Prefix> prefixes_ = {{.place = 0}};
  std::map<std::pair<int64_t, int64_t>, int64_t> children_;
  // The best first.
  std::vector<Entry> beam_ = {{0, kNone, 0, kLogZero, 0}};
};

void BeamShape(ShapeContext& context) {
  const int64_t paths = context.attr("top_paths").as_int();
  const int64_t width = context.attr("beam_width").as_int();
  RF_REQUIRE(paths >= 1 && paths <= width, "top_paths must be from 1 to beam_width, ", width,
             ", but is ", paths);
  DecoderShape(context);
}

void BeamCpu(KernelContext& context) {
  const Tensor logs = LogProbabilities(context.input(0));
  const int64_t batch = logs.dim(1), classes = logs.dim(2);
  const Dims lengths = ReadLengths(context, 1, Code::kFailedPrecondition);
  const int paths = context.num_outputs() / 3;
  const bool merges = context.attr("merge_repeated").as_bool();
  const int64_t width = context.attr("beam_width").as_int();
  const Tensor scores(DType::kFloat64, {batch, paths});
  std::vector<std::vector<Positions>> rows(paths, std::vector<Positions>(batch));
  ParallelTasks(batch, [&](int64_t b) {
    // Only a beam wider than the number of labellings stays partly empty.
    RequireRoom(std::min({std::pow(classes - 1, lengths[b]), 1.0 * width, 0x1p62}),
                BeamSearch::kBytesPerPlace);
    BeamSearch search(width, classes);
    for (int64_t t = 0; t < lengths[b]; ++t) {
      search.Step(logs.data<double>() + (t * batch + b) * classes);
    }
    RF_REQUIRE(search.size() >= paths, "top_paths is ", paths, ", but there are only ",
               search.size(), " labellings");
    for (int path = 0; path < paths; ++path) {
      Positions& labels = rows[path][b] = search.Labels(path);
      if (merges) labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
      scores.mutable_data<double>()[b * paths + path] = search.Score(path);
    }
  });
  for (int path = 0; path < paths; ++path) {
    sparse::WriteEntries(context, AsRows(rows[path]), {path, paths});
  }
  context.set_output(3 * paths, nested::Converted(scores, context.dtype(0)));
}

RF_OP_FAMILY(CtcDecoders) {
  Op("CTCGreedyDecoder(inputs: T, sequence_length: int32; merge_repeated: bool = false,"
     " blank_index: int = -1) -> decoded_indices: int64, decoded_values: int64,"
     " decoded_shape: int64, log_probability: T")
      .Types("T", kFullFloats)
      .Shape(DecoderShape)
      .Cpu(GreedyCpu)
      .NoGrad();
  Op("CTCBeamSearchDecoder(inputs: T, sequence_length: int32; beam_width: int, top_paths: int,"
     " merge_repeated: bool = true) -> decoded_indices: top_paths * int64,"
     " decoded_values: top_paths * int64, decoded_shape: top_paths * int64, log_probability: T")
      .Types("T", kFullFloats)
      .Shape(BeamShape)
      .Cpu(BeamCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::ctc
