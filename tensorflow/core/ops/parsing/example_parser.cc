// Two passes, each parallel over the examples. The first finds and counts each wanted feature's
// values, which tells the outputs' shapes. The second decodes them straight into their places.
#include "tensorflow/core/ops/parsing/example_parser.h"

#include <algorithm>
#include <bit>

#include "tensorflow/core/formats/wire.h"
#include "tensorflow/core/ops/parsing/feature_values.h"
#include "tensorflow/core/ops/strings/each_string.h"

namespace rillflow {
namespace {

// Finds wanted features by key. Several may have the same one.
class KeyIndex {
 public:
  explicit KeyIndex(const WantedFeatures& wanted)
      : wanted_(wanted), slots_(std::bit_ceil(4 * wanted.size() + 1), -1) {
    for (size_t i = 0; i < wanted.size(); ++i) {
      size_t slot = Start(wanted[i].key);
      while (slots_[slot] >= 0) slot = Wrap(slot + 1);
      slots_[slot] = i;
    }
  }

  // Calls visit(index, value) for the wanted entries of the map in field `number` of `example`.
  template <typename Visit>
  void VisitEntries(std::string_view example, uint32_t number, Visit visit) const {
    WireField map, entry, part;
    for (WireReader maps(example); maps.Next(map);) {
      if (!map.Is(number)) continue;
      for (WireReader entries(map.bytes); entries.Next(entry);) {
        if (!entry.Is(1)) continue;
        std::string_view key, value;
        for (WireReader parts(entry.bytes); parts.Next(part);) {
          if (part.Is(1)) key = part.bytes;
          if (part.Is(2)) value = part.bytes;
        }
        for (size_t slot = Start(key); slots_[slot] >= 0; slot = Wrap(slot + 1)) {
          if (wanted_[slots_[slot]].key == key) visit(slots_[slot], value);
        }
      }
    }
  }

 private:
  size_t Wrap(size_t slot) const { return slot & (slots_.size() - 1); }
  size_t Start(std::string_view key) const { return Wrap(std::hash<std::string_view>()(key)); }

  const WantedFeatures& wanted_;
  SmallVector<int, 64> slots_;
};

// What one example has for one wanted feature.
struct Cell {
  std::span<const FeatureValues> rows(bool is_list) const {
    return is_list ? std::span(steps) : std::span(&values, 1);
  }

  FeatureValues values;
  // For a feature list.
  std::vector<FeatureValues> steps;
  bool has_steps = false;
  // Where its values go.
  int64_t first = 0;
};

class Parser {
 public:
  Parser(KernelContext& context, const Tensor* names, const WantedFeatures& features,
         const WantedFeatures& lists)
      : context_(context),
        names_(names),
        features_(features),
        lists_(lists),
        count_(context.input(0).size()),
        width_(features.size() + lists.size()),
        is_batch_(context.input(0).rank() > 0),
        cells_(MultiplyDims(count_, width_)) {}

  void Run() {
    const KeyIndex feature_keys(features_), list_keys(lists_);
    ForEachExample([&](int64_t example) { Scan(example, feature_keys, list_keys); });
    for (int column = 0; column < width_; ++column) values_.push_back(LayOut(column));
    ForEachExample([&](int64_t example) {
      for (int column = 0; column < width_; ++column) Fill(example, column);
    });
  }

 private:
  bool is_list(int column) const { return column >= features_.size(); }
  const WantedFeature& wanted(int column) const {
    return is_list(column) ? lists_[column - features_.size()] : features_[column];
  }
  Cell& cell(int64_t example, int column) { return cells_[example * width_ + column]; }
  const std::string& serialized(int64_t i) const {
    return context_.input(0).data<std::string>()[i];
  }

  std::string Name(int64_t example) const {
    if (!names_ || names_->size() == 0) return StrCat("example ", example);
    return StrCat("example ", example, " (", Quoted(names_->data<std::string>()[example]), ")");
  }

  void ForEachExample(FunctionRef<void(int64_t)> handle) {
    const int64_t bytes = count_ > 0 ? serialized(0).size() : 0;
    ParallelFor(count_, GrainForCost(32 * width_ + bytes / 4), [&](int64_t begin, int64_t end) {
      try {
        for (; begin < end; ++begin) handle(begin);
      } catch (const MalformedMessage&) {
        Throw(Code::kInvalidArgument, "Could not parse example input: ", Name(begin), " is ",
              Quoted(serialized(begin)));
      }
    });
  }

  // Of several entries with one key, the last counts.
  void Scan(int64_t example, const KeyIndex& feature_keys, const KeyIndex& list_keys) {
    feature_keys.VisitEntries(serialized(example), 1, [&](int column, std::string_view feature) {
      cell(example, column).values = FeatureValues::Scan(feature);
    });
    if (lists_.empty()) return;
    list_keys.VisitEntries(serialized(example), 2, [&](int index, std::string_view list) {
      Cell& found = cell(example, features_.size() + index);
      found.has_steps = true;
      found.steps.clear();
      WireField step;
      for (WireReader steps(list); steps.Next(step);) {
        if (step.Is(1)) found.steps.push_back(FeatureValues::Scan(step.bytes));
      }
    });
  }

  Shape Batched(Dims dims) const {
    if (is_batch_) dims.insert(0, count_);
    return dims;
  }

  // Checks the column, makes its outputs, and returns the one that its values go into.
  Tensor LayOut(int column) {
    const WantedFeature& feature = wanted(column);
    int64_t total = 0, most_rows = 0, most_values = 0;
    for (int64_t example = 0; example < count_; ++example) {
      cell(example, column).first = total;
      const auto rows = cell(example, column).rows(is_list(column));
      for (const FeatureValues& row : rows) {
        RF_REQUIRE(row.dtype == feature.dtype || row.dtype == DType::kInvalid, "Key: ", feature.key,
                   ". Data types don't match: expected ", feature.dtype, ", but ", Name(example),
                   " has ", row.dtype);
        total += row.count;
        most_values = std::max(most_values, row.count);
      }
      most_rows = std::max<int64_t>(most_rows, rows.size());
    }
    if (feature.layout == FeatureLayout::kRagged) return LayOutRagged(column, total);
    if (feature.layout == FeatureLayout::kDense) {
      return is_list(column) ? LayOutSteps(column, most_rows) : LayOutDense(column, most_values);
    }
    const Shape shape = Batched(is_list(column) ? Dims{most_rows, most_values} : Dims{most_values});
    return LayOutSparse(column, total, shape);
  }

  Tensor LayOutSparse(int column, int64_t total, const Shape& shape) {
    const WantedFeature& feature = wanted(column);
    auto* index =
        context_.AllocateOutput(feature.output, {total, shape.rank()}).mutable_data<int64_t>();
    for (int64_t example = 0; example < count_; ++example) {
      const auto rows = cell(example, column).rows(is_list(column));
      for (size_t row = 0; row < rows.size(); ++row) {
        for (int64_t i = 0; i < rows[row].count; ++i) {
          if (is_batch_) *index++ = example;
          if (is_list(column)) *index++ = row;
          *index++ = i;
        }
      }
    }
    context_.set_output(feature.output + 2 * feature.output_step,
                        Tensor::Ints(shape.dims(), DType::kInt64));
    return context_.AllocateOutput(feature.output + feature.output_step, {total});
  }

  Tensor LayOutRagged(int column, int64_t total) {
    const WantedFeature& feature = wanted(column);
    Dims outer = {0}, inner = {0};
    for (int64_t example = 0; example < count_; ++example) {
      for (const FeatureValues& row : cell(example, column).rows(is_list(column))) {
        inner.push_back(inner.back() + row.count);
      }
      outer.push_back(inner.size() - 1);
    }
    int output = feature.output + feature.output_step;
    const DType dtype = context_.output_dtype(output);
    if (is_list(column)) {
      context_.set_output(output, Tensor::Ints(outer, dtype));
      output += feature.output_step;
    }
    context_.set_output(output, Tensor::Ints(inner, dtype));
    return context_.AllocateOutput(feature.output, {total});
  }

  Tensor LayOutDense(int column, int64_t most_values) {
    const WantedFeature& feature = wanted(column);
    Shape shape = *feature.shape;
    const bool is_padded = !shape.is_fully_defined();
    const int64_t unit = shape.Slice(is_padded).num_elements();
    if (is_padded) shape[0] = most_values / unit;
    for (int64_t example = 0; example < count_; ++example) {
      const FeatureValues& values = cell(example, column).values;
      if (values.dtype == DType::kInvalid) {
        RF_REQUIRE(feature.fallback->size() > 0, "Feature: ", feature.key,
                   " (data type: ", feature.dtype, ") is required but could not be found in ",
                   Name(example));
      } else {
        RF_REQUIRE(is_padded ? values.count % unit == 0 : values.count == unit,
                   "Key: ", feature.key, ". Can't parse serialized Example: ", Name(example),
                   " has ", values.count, " values, which do not fit the shape ", *feature.shape);
      }
    }
    if (!is_padded) return context_.output(feature.output);
    return context_.AllocateOutput(feature.output, Batched(shape.dims()));
  }

  Tensor LayOutSteps(int column, int64_t most_steps) {
    const WantedFeature& feature = wanted(column);
    const int64_t unit = feature.shape->num_elements();
    auto* lengths = context_.output(feature.output + feature.output_step).mutable_data<int64_t>();
    for (int64_t example = 0; example < count_; ++example) {
      const Cell& found = cell(example, column);
      RF_REQUIRE(found.has_steps || feature.may_be_missing, "Feature list '", feature.key,
                 "' is required but could not be found in ", Name(example));
      for (const FeatureValues& step : found.steps) {
        RF_REQUIRE(step.count == unit, "Key: ", feature.key, ". Step ", &step - found.steps.data(),
                   " of ", Name(example), " has ", step.count, " values, but the shape is ",
                   *feature.shape);
      }
      lengths[example] = found.steps.size();
    }
    const Shape shape = Concatenate(Batched({most_steps}), *feature.shape);
    const Tensor values = Tensor::Zeros(feature.dtype, shape);
    context_.set_output(feature.output, values);
    return values;
  }

  void Fill(int64_t example, int column) {
    const WantedFeature& feature = wanted(column);
    const Tensor& values = values_[column];
    const bool is_dense = feature.layout == FeatureLayout::kDense;
    const int64_t room = values.size() / count_;
    int64_t next = is_dense ? example * room : cell(example, column).first;
    for (const FeatureValues& row : cell(example, column).rows(is_list(column))) {
      row.Decode(values, next);
      next += row.count;
    }
    if (!feature.fallback) return;
    // A default fills the room at once, and padding a value at a time.
    for (; next < (example + 1) * room; next += feature.fallback->size()) {
      CopyElements(feature.dtype, feature.fallback->data(),
                   values.mutable_data<char>() + next * DTypeSize(feature.dtype),
                   feature.fallback->size());
    }
  }

  KernelContext& context_;
  const Tensor* names_;
  const WantedFeatures &features_, &lists_;
  const int64_t count_;
  const int width_;
  const bool is_batch_;
  std::vector<Cell> cells_;
  SmallVector<Tensor, 8> values_;
};

}  // namespace

void ParseExamples(KernelContext& context, const Tensor* names, const WantedFeatures& features,
                   const WantedFeatures& feature_lists) {
  Parser(context, names, features, feature_lists).Run();
}

}  // namespace rillflow
