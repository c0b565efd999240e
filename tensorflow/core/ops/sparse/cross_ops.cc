// Feature crosses: every way of taking one feature from each column of a row, joined or hashed.
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/sparse/family.h"
#include "tensorflow/core/platform/fingerprint.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::sparse {
namespace {

constexpr DTypeSet kFeatures = DType::kInt64 | DType::kString;

struct ColumnCounts {
  explicit ColumnCounts(const ShapeContext& context) {
    const Dims counts = context.op().InputCounts(context.attrs(), context.num_inputs());
    RF_REQUIRE(counts[0] == counts[1], "there are ", counts[0], " indices for ", counts[1],
               " values");
    sparse = counts[0], dense = counts[3];
    RF_REQUIRE(sparse + dense > 0, "there must be at least one input");
  }
  int sparse, dense;
};

void CrossShape(ShapeContext& context) {
  const ColumnCounts counts(context);
  for (int i = 0; i < counts.sparse; ++i) {
    MergeDims(CheckParts(context, {i, counts.sparse}).rank, 2, "the rank of an input and 2");
  }
  for (int i = 0; i < counts.dense; ++i)
    WithRank(context.shape(3 * counts.sparse + i), 2, "an input");
  SetPartShapes(context, {.rank = 2});
}

// The features of row r are values[starts[r]] to values[starts[r + 1] - 1].
struct Column {
  Tensor values;
  Positions starts;
};

// The sparse columns come first.
std::vector<Column> ReadColumns(const KernelContext& context) {
  const ColumnCounts counts(context);
  // Each column has its starts, and so has the result.
  const int64_t bytes_per_row = (counts.sparse + counts.dense + 1) * sizeof(int64_t);
  std::vector<Column> columns;
  for (int i = 0; i < counts.sparse; ++i) {
    const Entries entries = ReadEntries(context, {i, counts.sparse});
    const int64_t rows = entries.shape[0];
    RequireRoom(rows, bytes_per_row);
    Positions starts(rows + 1);
    for (int64_t entry = 0; entry < entries.size(); ++entry) {
      const int64_t row = entries[entry][0];
      RF_REQUIRE(row >= 0 && row < rows, "an index is in row ", row, ", but there are ", rows);
      ++starts[row + 1];
    }
    for (int64_t row = 0; row < rows; ++row) starts[row + 1] += starts[row];
    columns.push_back({TakeRows(entries.values, SortedOrder(entries.indices, FirstColumns(1))),
                       std::move(starts)});
  }
  for (int i = 0; i < counts.dense; ++i) {
    const Tensor& dense = context.input(3 * counts.sparse + i);
    RequireRoom(dense.dim(0), bytes_per_row);
    Positions starts(dense.dim(0) + 1);
    for (int64_t row = 0; row <= dense.dim(0); ++row) starts[row] = row * dense.dim(1);
    columns.push_back({dense, std::move(starts)});
  }
  for (const Column& column : columns) {
    MergeDims(column.starts.size() - 1, columns[0].starts.size() - 1, "the numbers of rows");
  }
  return columns;
}

// Calls combine(output, i, picks) for each cross, where picks[c] is a feature of column c.
using Combiner = FunctionRef<void(const Tensor&, int64_t, IntSpan)>;

void Cross(KernelContext& context, const std::vector<Column>& columns, Combiner combine) {
  const int64_t rows = columns[0].starts.size() - 1;
  Positions starts = {0};
  int64_t widest = 0;
  for (int64_t row = 0; row < rows; ++row) {
    int64_t count = 1;
    for (const Column& c : columns) count = MultiplyDims(count, c.starts[row + 1] - c.starts[row]);
    starts.push_back(AddDims(starts.back(), count));
    widest = std::max(widest, count);
  }
  int64_t* const indices = context.AllocateOutput(0, {starts.back(), 2}).mutable_data<int64_t>();
  const Tensor& values = context.AllocateOutput(1, {starts.back()});
  context.set_output(2, AsVector(Dims{rows, widest}));
  ParallelFor(rows, GrainForCost(32 * widest * columns.size()), [&](int64_t begin, int64_t end) {
    Positions picks(columns.size());
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t i = starts[row]; i < starts[row + 1]; ++i) {
        indices[2 * i] = row;
        int64_t rest = indices[2 * i + 1] = i - starts[row];
        for (size_t c = columns.size(); c-- > 0;) {
          const int64_t first = columns[c].starts[row], count = columns[c].starts[row + 1] - first;
          picks[c] = first + rest % count;
          rest /= count;
        }
        combine(values, i, picks);
      }
    }
  });
}

void JoinFeatures(KernelContext& context, std::string_view separator) {
  const std::vector<Column> columns = ReadColumns(context);
  Cross(context, columns, [&](const Tensor& output, int64_t i, IntSpan picks) {
    std::string& text = output.mutable_data<std::string>()[i];
    for (size_t c = 0; c < picks.size(); ++c) {
      const Tensor& values = columns[c].values;
      if (c > 0) text += separator;
      if (values.dtype() == DType::kString) {
        text += values.data<std::string>()[picks[c]];
      } else {
        text += std::to_string(values.data<int64_t>()[picks[c]]);
      }
    }
  });
}

void HashFeatures(KernelContext& context) {
  std::vector<Column> columns = ReadColumns(context);
  for (Column& column : columns) {
    if (column.values.dtype() != DType::kString) continue;
    const Tensor hashes(DType::kInt64, column.values.shape());
    for (int64_t i = 0; i < hashes.size(); ++i) {
      hashes.mutable_data<uint64_t>()[i] = Fingerprint64(column.values.data<std::string>()[i]);
    }
    column.values = hashes;
  }
  const uint64_t key = context.attr("hash_key").as_int();
  const uint64_t buckets = context.attr("num_buckets").as_int();
  Cross(context, columns, [&](const Tensor& output, int64_t i, IntSpan picks) {
    uint64_t hash = key;
    for (size_t c = 0; c < picks.size(); ++c) {
      hash = FingerprintCat64(hash, columns[c].values.data<uint64_t>()[picks[c]]);
    }
    output.mutable_data<int64_t>()[i] = hash % (buckets > 0 ? buckets : INT64_MAX);
  });
}

OpDef& CrossOp(std::string_view name, std::string_view rest, std::string_view type) {
  return Op(StrCat(name,
                   "(indices: N * int64, values: *sparse_types, shapes: N * int64,"
                   " dense_inputs: *dense_types",
                   rest, ") -> output_indices: int64, output_values: ", type,
                   ", output_shape: int64"))
      .Types("sparse_types", kFeatures)
      .Types("dense_types", kFeatures)
      .NoGrad();
}

RF_OP_FAMILY(SparseCrosses) {
  CrossOp("SparseCross",
          "; hashed_output: bool, num_buckets: int, hash_key: int, out_type: type,"
          " internal_type: type",
          "out_type")
      .Types("out_type", kFeatures)
      .Shape([](ShapeContext& context) {
        RF_REQUIRE(context.attr("num_buckets").as_int() >= 0, "num_buckets must not be negative");
        RF_REQUIRE(
            context.attr("hashed_output").as_bool() == (context.output_dtype(1) == DType::kInt64),
            "out_type must be int64 for hashed output, and otherwise string");
        CrossShape(context);
      })
      .Cpu([](KernelContext& context) {
        context.attr("hashed_output").as_bool() ? HashFeatures(context)
                                                : JoinFeatures(context, "_X_");
      });
  CrossOp("SparseCrossV2", ", sep: string", "string")
      .Shape([](ShapeContext& context) {
        WithRank(context.shape(context.num_inputs() - 1), 0, "sep");
        CrossShape(context);
      })
      .Cpu([](KernelContext& context) {
        JoinFeatures(context, *context.input(context.num_inputs() - 1).data<std::string>());
      });
}

}  // namespace
}  // namespace rillflow::sparse
