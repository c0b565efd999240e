// The loss of Graves et al., "Connectionist temporal classification" (2006). The last class is the
// blank.
#include <algorithm>

#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/ctc/frames.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::ctc {
namespace {

void LossShape(ShapeContext& context) {
  const Shape frames = FramesShape(context, 3);
  const Shape indices = MergeShapes(context.shape(1), {kUnknownDim, 2}, "labels_indices and [?,2]");
  MergeShapes(context.shape(2), {indices[0]}, "the numbers of label values and indices");
  context.set_output_shape(0, {frames[1]});
  context.set_output_shape(1, frames);
}

// Each example's labels, with a blank before, between and after them.
std::vector<Positions> ReadStates(const KernelContext& context) {
  const int64_t batch = context.input(0).dim(1), blank = context.input(0).dim(2) - 1;
  const sparse::Entries labels{context.input(1), context.input(2), {batch, INT64_MAX}};
  labels.RequireInBounds().RequireOrdered();
  const bool collapses = context.attr("preprocess_collapse_repeated").as_bool();
  std::vector<Positions> states(batch, Positions{blank});
  int64_t finished = -1;
  for (int64_t i = 0; i < labels.size(); ++i) {
    const int64_t example = labels[i][0], label = labels.values.IntAt(i);
    Positions& row = states[example];
    // Blanks may pad the end.
    if (label >= blank) {
      finished = example;
      continue;
    }
    RF_REQUIRE(label >= 0 && finished != example, "labels must be in [0, ", blank,
               "), with blanks only at the end, but example ", example, " breaks that at label ",
               label);
    if (collapses && row.size() > 1 && row[row.size() - 2] == label) continue;
    row.insert(row.end(), {label, blank});
  }
  return states;
}

// One example. Frame t starts at t * stride in both arrays.
struct Example {
  const Positions& states;
  int64_t frames, stride;
  bool merges_repeats;
  const double* log_probabilities;
  // It holds the probabilities at first.
  double* gradient;
};

double Solve(const Example& example) {
  const Positions& states = example.states;
  const int64_t count = states.size();
  // Odd states are labels.
  const auto may_stay = [&](int64_t s) { return s % 2 == 0 || example.merges_repeats; };
  const auto may_skip_to = [&](int64_t s) {
    return s % 2 == 1 && s > 1 && !(example.merges_repeats && states[s] == states[s - 2]);
  };
  const auto emitted = [&](int64_t t, int64_t s) {
    return example.log_probabilities[t * example.stride + states[s]];
  };
  RequireRoom(example.frames, count * sizeof(double));
  std::vector<double> forward(example.frames * count, kLogZero);
  for (int64_t s = 0; s < std::min<int64_t>(count, 2); ++s) forward[s] = emitted(0, s);
  for (int64_t t = 1; t < example.frames; ++t) {
    const double* before = &forward[(t - 1) * count];
    for (int64_t s = 0; s < count; ++s) {
      double sum = may_stay(s) ? before[s] : kLogZero;
      if (s > 0) sum = LogAdd(sum, before[s - 1]);
      if (may_skip_to(s)) sum = LogAdd(sum, before[s - 2]);
      forward[t * count + s] = sum + emitted(t, s);
    }
  }
  const double total = LogAdd(forward.back(), count > 1 ? forward.end()[-2] : kLogZero);
  if (total == kLogZero) return -total;

  std::vector<double> backward(count, kLogZero);
  std::fill(backward.end() - std::min<int64_t>(count, 2), backward.end(), 0);
  for (int64_t t = example.frames; t-- > 0;) {
    for (int64_t s = 0; s < count; ++s) {
      example.gradient[t * example.stride + states[s]] -=
          std::exp(forward[t * count + s] + backward[s] - total);
      backward[s] += emitted(t, s);
    }
    for (int64_t s = 0; s < count; ++s) {
      double sum = may_stay(s) ? backward[s] : kLogZero;
      if (s + 1 < count) sum = LogAdd(sum, backward[s + 1]);
      if (s + 2 < count && may_skip_to(s + 2)) sum = LogAdd(sum, backward[s + 2]);
      backward[s] = sum;
    }
  }
  return -total;
}

void LossCpu(KernelContext& context) {
  const Tensor& logits = context.input(0);
  const int64_t time = logits.dim(0), batch = logits.dim(1), classes = logits.dim(2);
  const std::vector<Positions> states = ReadStates(context);
  Dims lengths = ReadLengths(context, 3, Code::kInvalidArgument);
  for (int64_t b = 0; b < batch; ++b) {
    const int64_t labels = states[b].size() / 2;
    if (labels <= lengths[b]) continue;
    RF_REQUIRE(context.attr("ignore_longer_outputs_than_inputs").as_bool(),
               "Not enough time for target transition sequence: example ", b, " has ", labels,
               " labels, but ", lengths[b], " frames");
    lengths[b] = 0;
  }
  const bool merges = context.attr("ctc_merge_repeated").as_bool();
  const Tensor logs = LogProbabilities(logits), gradient = nested::Compute("Exp", {logs});
  const Tensor losses(DType::kFloat64, {batch});
  ParallelFor(batch, 1, [&](int64_t begin, int64_t end) {
    for (int64_t b = begin; b < end; ++b) {
      double* const own = gradient.mutable_data<double>() + b * classes;
      losses.mutable_data<double>()[b] =
          lengths[b] == 0 ? 0
                          : Solve({states[b], lengths[b], batch * classes, merges,
                                   logs.data<double>() + b * classes, own});
      for (int64_t t = lengths[b]; t < time; ++t)
        std::fill_n(own + t * batch * classes, classes, 0);
    }
  });
  context.set_output(0, nested::Converted(losses, logits.dtype()));
  context.set_output(1, nested::Converted(gradient, logits.dtype()));
}

void LossGrad(GradContext& context) {
  const Value gradient = Call("PreventGradient", {context.output(1)},
                              {{"message", "the CTC loss has no second derivative"}});
  context.set(0, Call("ExpandDims", {context.grad(0), Int(1)}) * gradient);
}

RF_OP_FAMILY(CtcLoss) {
  Op("CTCLoss(inputs: T, labels_indices: int64, labels_values: int32, sequence_length: int32;"
     " preprocess_collapse_repeated: bool = false, ctc_merge_repeated: bool = true,"
     " ignore_longer_outputs_than_inputs: bool = false) -> loss: T, gradient: T")
      .Types("T", kFullFloats)
      .Shape(LossShape)
      .Cpu(LossCpu)
      .Grad(LossGrad, SaveOutput(1));
}

}  // namespace
}  // namespace rillflow::ctc
