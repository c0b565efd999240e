// Pooling over cells of slightly unequal sizes, from Graham, "Fractional max-pooling" (2014).
#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/random/distributions.h"
#include "tensorflow/core/ops/random/stream.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

constexpr DTypeSet kPooledTypes = kFullFloats | kIndices;
constexpr DTypeSet kStagedTypes = kFullFloats | DType::kInt64;

void PoolShape(ShapeContext& context) {
  const AttrValue& attr = context.attr("pooling_ratio");
  const auto ratios = attr.as_list();
  RF_REQUIRE(ratios.size() == 4, "pooling_ratio must have 4 entries, but is ", attr);
  Shape shape = WithRank(context.shape(0), 4, "the input");
  for (int axis = 0; axis < 4; ++axis) {
    const float ratio = ratios[axis].as_float();
    RF_REQUIRE(ratio >= 1 && (shape[axis] < 0 || axis % 3 == 0 || ratio <= shape[axis]),
               "pooling_ratio must be from 1 to the input's size, but is ", attr, " for shape ",
               context.shape(0));
    if (axis % 3 == 0) {
      if (ratio != 1) Throw(Code::kUnimplemented, "pooling along the batch or the channels");
    } else {
      if (shape[axis] > 0) shape[axis] = std::min<double>(shape[axis], shape[axis] / ratio);
      context.set_output_shape(axis, {AddDims(shape[axis], 1)});
    }
  }
  context.set_output_shape(0, shape);
}

// Fills `borders` with 0, ..., `length`, in steps that differ by one at most.
void DrawBorders(int64_t length, bool is_pseudo_random, Stream& stream, const Tensor& borders) {
  const int64_t cells = borders.size() - 1, step = length / cells, longer = length % cells;
  int64_t* const at = borders.mutable_data<int64_t>();
  at[0] = 0;
  if (longer > 0 && is_pseudo_random) {
    const Tensor uniform(DType::kFloat64, {});
    FillUniform(stream.Reserve(1), uniform);
    const double ratio = static_cast<double>(length) / cells;
    // A larger shift would make the first or the last cell too long or too short.
    const double shift = uniform.DoubleAt(0) * std::min((step + 2) / ratio - 1,
                                                        (length + 1 - step) / ratio - (cells - 1));
    for (int64_t i = 1; i < cells; ++i) at[i] = std::ceil(ratio * (i + shift)) - 1;
    at[cells] = length;
    return;
  }
  const Tensor order = longer > 0 ? Permutation(stream.Reserve((cells + 3) / 4), cells) : Tensor();
  for (int64_t i = 0; i < cells; ++i) at[i + 1] = at[i] + step + (order && order.IntAt(i) < longer);
}

// The cells of channels-last images.
class Cells {
 public:
  struct Cell {
    // Where its output pixel, and each of its input pixels, begins.
    int64_t output;
    std::span<const int64_t> inputs;
  };

  Cells(const OpContext& context, const Shape& input, const Tensor& rows, const Tensor& columns)
      : input_(input),
        borders_{rows.ToInts(), columns.ToInts()},
        overlap_(context.attr("overlapping").as_bool()) {
    for (int axis : {0, 1}) {
      const Dims& at = borders_[axis];
      RF_REQUIRE(at[0] >= 0 && at.back() <= input[axis + 1] &&
                     std::ranges::adjacent_find(at, std::greater_equal()) == at.end(),
                 "a pooling sequence must rise within [0, ", input[axis + 1], "], but is [",
                 StrJoin(at), "]");
    }
  }

  // Each image stays on one thread, so `visit` may add to its inputs.
  void Visit(FunctionRef<void(const Cell&)> visit) const {
    const int64_t size = input_.num_elements(), channels = input_[3];
    if (size == 0) return;
    ParallelFor(input_[0], GrainForCost(size / input_[0]), [&](int64_t begin, int64_t end) {
      std::vector<int64_t> inputs;
      int64_t output = begin * Count(0) * Count(1) * channels;
      for (int64_t image = begin; image < end; ++image) {
        for (int64_t cell = 0; cell < Count(0) * Count(1); ++cell, output += channels) {
          const int64_t row = cell / Count(1), column = cell % Count(1);
          inputs.clear();
          for (int64_t y = borders_[0][row]; y < End(0, row); ++y) {
            for (int64_t x = borders_[1][column]; x < End(1, column); ++x) {
              inputs.push_back(((image * input_[1] + y) * input_[2] + x) * channels);
            }
          }
          visit({output, inputs});
        }
      }
    });
  }

 private:
  int64_t Count(int axis) const { return borders_[axis].size() - 1; }
  int64_t End(int axis, int64_t i) const {
    return std::min(borders_[axis][i + 1] + overlap_, input_[axis + 1]);
  }

  const Shape input_;
  const Dims borders_[2];
  const bool overlap_;
};

// The first NaN, or else the first maximum.
template <typename T>
int64_t Winner(const T* input, std::span<const int64_t> pixels) {
  int64_t best = pixels[0];
  for (int64_t pixel : pixels) {
    best = !(input[pixel] <= input[best]) & (input[best] == input[best]) ? pixel : best;
  }
  return best;
}

// Integers wrap around.
template <typename T>
void Accumulate(T& sum, T value) {
  if constexpr (std::is_integral_v<T>) {
    __builtin_add_overflow(sum, value, &sum);
  } else {
    sum += value;
  }
}

template <typename T>
void PoolCell(const Cells::Cell& cell, bool is_max, int64_t channels, const T* input,
              T* __restrict output) {
  std::copy_n(input + cell.inputs[0], channels, output);
  for (int64_t pixel : cell.inputs.subspan(1)) {
    const T* const values = input + pixel;
    if (!is_max) {
      for (int64_t c = 0; c < channels; ++c) Accumulate(output[c], values[c]);
      continue;
    }
    for (int64_t c = 0; c < channels; ++c) {
      const T value = values[c], old = output[c];
      output[c] = (value > old) | (value != value) ? value : old;
    }
  }
  if (is_max) return;
  for (int64_t c = 0; c < channels; ++c) output[c] /= static_cast<T>(cell.inputs.size());
}

void PoolCpu(KernelContext& context, bool is_max) {
  const int64_t seed = context.attr("seed").as_int(), seed2 = context.attr("seed2").as_int();
  const bool is_fixed = context.attr("deterministic").as_bool();
  RF_REQUIRE(is_fixed || (seed == 0 && seed2 == 0), "seeds need deterministic to be true");
  // Fixed cells without seeds need a stream that starts alike on every call.
  Stream stream(seed, is_fixed && seed == 0 && seed2 == 0 ? 1 : seed2);
  const Tensor input = StageInput(context.input(0));
  for (int axis : {1, 2}) {
    DrawBorders(input.dim(axis), context.attr("pseudo_random").as_bool(), stream,
                context.output(axis));
  }
  const StagedOutput output(context, 0);
  const Cells cells(context, input.shape(), context.output(1), context.output(2));
  VisitDType<kStagedTypes>(input.dtype(), [&]<typename T>() {
    cells.Visit([&](const Cells::Cell& cell) {
      PoolCell(cell, is_max, input.dim(3), input.data<T>(), output.data<T>() + cell.output);
    });
  });
  output.Finish();
}

// The last three inputs are the gradient and the two sequences.
void GradShape(ShapeContext& context, const Shape& given) {
  const int first = context.num_inputs() - 3;
  const Shape input = WithRank(given, 4, "the original input");
  Shape pooled = input;
  for (int axis : {1, 2}) {
    const int64_t borders = WithRank(context.shape(first + axis), 1, "a pooling sequence")[0];
    RF_REQUIRE(borders != 0, "a pooling sequence must not be empty");
    pooled[axis] = borders < 0 ? kUnknownDim : borders - 1;
  }
  MergeShapes(pooled, context.shape(first), "the shapes of the output and out_backprop");
  context.set_output_shape(0, input);
}

void GradCpu(KernelContext& context, bool is_max) {
  const int first = context.num_inputs() - 3;
  const Shape& shape = context.output_shape(0);
  const Cells cells(context, shape, context.input(first + 1), context.input(first + 2));
  const Tensor gradient = StageInput(context.input(first));
  const Tensor input = is_max ? StageInput(context.input(0)) : Tensor();
  const StagedOutput output(context, 0);
  VisitDType<kStagedTypes>(gradient.dtype(), [&]<typename T>() {
    T* const sums = output.data<T>();
    std::fill_n(sums, output.tensor().size(), 0);
    cells.Visit([&](const Cells::Cell& cell) {
      for (int64_t c = 0; c < shape[3]; ++c) {
        const T share = gradient.data<T>()[cell.output + c];
        if (is_max) {
          Accumulate(sums[Winner(input.data<T>() + c, cell.inputs) + c], share);
        } else {
          for (int64_t pixel : cell.inputs)
            Accumulate(sums[pixel + c], share / static_cast<T>(cell.inputs.size()));
        }
      }
    });
  });
  output.Finish();
}

void FractionalPool(const std::string& name, bool is_max) {
  Op(StrCat(
         name,
         "(value: T; pooling_ratio: list(float), pseudo_random: bool = false,"
         " overlapping: bool = false, deterministic: bool = false, seed: int = 0, seed2: int = 0)"
         " -> output: T, row_pooling_sequence: int64, col_pooling_sequence: int64"))
      .Types("T", kPooledTypes)
      .Traits(kStateful)
      .Shape(PoolShape)
      .Cpu([is_max](KernelContext& context) { PoolCpu(context, is_max); })
      .Grad(
          [name, is_max](GradContext& context) {
            Values inputs = is_max ? Values{context.input(0), context.output(0)}
                                   : Values{context.ShapeOfInput(0, DType::kInt64)};
            inputs.append(Values{context.grad(), context.output(1), context.output(2)});
            context.set(
                0, Call(name + "Grad", inputs, {{"overlapping", context.attr("overlapping")}}));
          },
          kSaveInputs | kSaveOutputs);
  Op(StrCat(name, "Grad(",
            is_max ? "orig_input: T, orig_output: T" : "orig_input_tensor_shape: int64",
            ", out_backprop: T, row_pooling_sequence: int64, col_pooling_sequence: int64;"
            " overlapping: bool = false) -> output: T"))
      .Types("T", kPooledTypes)
      .Shape([is_max](ShapeContext& context) {
        GradShape(context, is_max ? context.shape(0) : context.ShapeInput(0));
      })
      .Cpu([is_max](KernelContext& context) { GradCpu(context, is_max); });
}

RF_OP_FAMILY(FractionalPooling) {
  FractionalPool("FractionalMaxPool", true);
  FractionalPool("FractionalAvgPool", false);
}

}  // namespace
}  // namespace rillflow
