// Reading and writing a band of diagonals. Diagonal 0 is the main one, and those above it are
// positive. A band is packed as rows of equal length, from its highest diagonal to its lowest.
#include <algorithm>
#include <optional>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

struct Band {
  int64_t count() const { return highest - lowest + 1; }
  // A single diagonal is packed without an axis for the count.
  int packed_rank() const { return count() == 1 ? 1 : 2; }
  // The rows and columns that even the longest diagonal does not reach.
  int64_t missed_rows() const { return std::max<int64_t>(-highest, 0); }
  int64_t missed_columns() const { return std::max<int64_t>(lowest, 0); }
  int64_t Longest(int64_t rows, int64_t columns) const {
    return std::min(rows - missed_rows(), columns - missed_columns());
  }

  int64_t lowest;
  int64_t highest;
};

// The band that input i names, if it is known.
std::optional<Band> BandInput(const ShapeContext& context, int i) {
  const Shape& shape = context.shape(i);
  RF_REQUIRE(shape.rank() <= 1 && shape.num_elements() <= 2 && shape.num_elements() != 0,
             "k must be one diagonal or a pair of them, but has shape ", shape);
  const std::optional<Dims> k = context.IntsInput(i);
  if (!k) return std::nullopt;
  RF_REQUIRE((*k)[0] <= k->back(), "k must name the lower diagonal first, but is [", StrJoin(*k),
             "]");
  return Band{(*k)[0], k->back()};
}

// The shape of the band of a batch of matrices.
Shape PackedShape(const Shape& matrices, const Band& band) {
  const int64_t rows = matrices.dim(-2), columns = matrices.dim(-1);
  for (int64_t k : {band.lowest, band.highest}) {
    RF_REQUIRE(k == 0 || ((rows < 0 || -rows < k) && (columns < 0 || k < columns)), "diagonal ", k,
               " lies outside the matrices of ", matrices);
  }
  const int64_t length = rows < 0 || columns < 0 ? kUnknownDim : band.Longest(rows, columns);
  return Concatenate(matrices.Slice(0, -2),
                     band.count() == 1 ? Shape{length} : Shape{band.count(), length});
}

void DiagPartShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 2, "the input");
  WithRank(context.shape(2), 0, "padding_value");
  if (const auto band = BandInput(context, 1)) {
    context.set_output_shape(0, PackedShape(context.shape(0), *band));
  }
}

void SetDiagShape(ShapeContext& context) {
  const Shape &input = context.shape(0), &diagonal = context.shape(1);
  RequireMinRank(input, 2, "the input");
  RequireMinRank(diagonal, 1, "the diagonal");
  if (const auto band = BandInput(context, 2)) {
    const Shape expected = PackedShape(input, *band);
    RF_REQUIRE(Compatible(diagonal, expected), "the diagonal must have shape ", expected,
               " to fit an input of shape ", input, ", but has ", diagonal);
  }
  SameShapeAsInput(context);
}

// The smallest matrix that holds the band, stretched along one axis if the caller asks for that.
// A size of -1 is inferred, and if both are, the matrix is square.
Shape MatrixShape(const Band& band, int64_t length, int64_t rows, int64_t columns) {
  if (length < 0) return {std::max(rows, kUnknownDim), std::max(columns, kUnknownDim)};
  const int64_t least_rows = AddDims(length, band.missed_rows());
  const int64_t least_columns = AddDims(length, band.missed_columns());
  if (rows == -1 && columns == -1) rows = columns = std::max(least_rows, least_columns);
  if (rows == -1) rows = least_rows;
  if (columns == -1) columns = least_columns;
  RF_REQUIRE(band.Longest(rows, columns) == length, "diagonals of length ", length, " need a ",
             least_rows, " by ", least_columns,
             " matrix, or one that is larger along one axis, but num_rows is ", rows,
             " and num_cols is ", columns);
  return {rows, columns};
}

void DiagShape(ShapeContext& context) {
  const Shape& diagonal = context.shape(0);
  RequireMinRank(diagonal, 1, "the diagonal");
  WithRank(context.shape(4), 0, "padding_value");
  const auto band = BandInput(context, 1);
  const auto rows = context.IntInput(2, "num_rows"), columns = context.IntInput(3, "num_cols");
  if (!band) return;
  RequireMinRank(diagonal, band->packed_rank(), "a band of diagonals");
  RF_REQUIRE(band->count() == 1 || Compatible(diagonal.dim(-2), band->count()), "k names ",
             band->count(), " diagonals, but there are ", diagonal.dim(-2), " in ", diagonal);
  const Shape matrix = rows && columns ? MatrixShape(*band, diagonal.dim(-1), *rows, *columns)
                                       : Shape::UnknownDims(2);
  context.set_output_shape(0, Concatenate(diagonal.Slice(0, -band->packed_rank()), matrix));
}

enum class Direction { kPack, kUnpack };

void CopyBand(const KernelContext& context, int k_input, Direction direction,
              const Tensor& matrices, const Tensor& packed) {
  if (matrices.size() == 0 || packed.size() == 0) return;
  const Band band = *BandInput(context, k_input);
  const std::string& align = context.attr("align").as_string();
  const int64_t rows = matrices.dim(-2), columns = matrices.dim(-1), longest = packed.dim(-1);
  for (int64_t k = band.lowest; k <= band.highest; ++k) {
    const Band one = {k, k};
    const int64_t length = one.Longest(rows, columns);
    if (length <= 0) continue;
    const bool to_right = k > 0 ? align.starts_with("RIGHT") : align.ends_with("RIGHT");
    const Dims box = {matrices.size() / (rows * columns), length};
    const Layout in_matrices = {one.missed_rows() * columns + one.missed_columns(),
                                {rows * columns, columns + 1}};
    const Layout in_band = {(band.highest - k) * longest + (to_right ? longest - length : 0),
                            {band.count() * longest, 1}};
    if (direction == Direction::kPack) {
      StridedCopy(box, matrices, in_matrices, packed, in_band);
    } else {
      StridedCopy(box, packed, in_band, matrices, in_matrices);
    }
  }
}

void DiagPartCpu(KernelContext& context) {
  Fill(context.input(2), context.output());
  CopyBand(context, 1, Direction::kPack, context.input(0), context.output());
}

void DiagCpu(KernelContext& context) {
  Fill(context.input(4), context.output());
  CopyBand(context, 1, Direction::kUnpack, context.output(), context.input(0));
}

void SetDiagCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &output = context.output();
  CopyElements(input.dtype(), input.data(), output.mutable_data(), input.size());
  CopyBand(context, 2, Direction::kUnpack, output, context.input(1));
}

Value BandOfGrad(const GradContext& context, const Value& k) {
  return Call("MatrixDiagPartV3", {context.grad(), k, Scalar(context.output_dtype(), 0)},
              context.attrs());
}

Value ZerosLikeInput(const GradContext& context, int i) {
  return Zeros(context.input_dtype(i), context.ShapeOfInput(i));
}

void DiagPartGrad(GradContext& context) {
  if (!context.needs(0)) return;
  context.set(
      0, Call("MatrixSetDiagV3", {ZerosLikeInput(context, 0), context.grad(), context.input(1)},
              context.attrs()));
}

void DiagGrad(GradContext& context) {
  if (context.needs(0)) context.set(0, BandOfGrad(context, context.input(1)));
}

void SetDiagGrad(GradContext& context) {
  const Value& k = context.input(2);
  if (context.needs(0)) {
    context.set(0, Call("MatrixSetDiagV3", {context.grad(), ZerosLikeInput(context, 1), k},
                        context.attrs()));
  }
  if (context.needs(1)) context.set(1, BandOfGrad(context, k));
}

// `align` says to which side short diagonals are packed: those above the main one, then those
// below.
OpDef& DiagonalOp(std::string_view name_and_inputs, std::string_view output) {
  return Op(StrCat(name_and_inputs,
                   "; align: {'LEFT_RIGHT', 'RIGHT_LEFT', 'LEFT_LEFT', 'RIGHT_RIGHT'} = "
                   "'RIGHT_LEFT') -> ",
                   output, ": T"));
}

RF_OP_FAMILY(Diagonals) {
  DiagonalOp("MatrixDiagPartV3(input: T, k: int32, padding_value: T", "diagonal")
      .Shape(DiagPartShape)
      .Cpu(DiagPartCpu)
      .Grad(DiagPartGrad, SaveInput(1))
      .Batch(BatchLeadingAxes());
  DiagonalOp(
      "MatrixDiagV3(diagonal: T, k: int32, num_rows: int32, num_cols: int32, padding_value: T",
      "output")
      .Shape(DiagShape)
      .Cpu(DiagCpu)
      .Grad(DiagGrad, SaveInput(1))
      .Batch(BatchLeadingAxes());
  DiagonalOp("MatrixSetDiagV3(input: T, diagonal: T, k: int32", "output")
      .Shape(SetDiagShape)
      .Cpu(SetDiagCpu)
      .Grad(SetDiagGrad, SaveInput(2))
      .Batch(BatchLeadingAxes(2));
}

}  // namespace
}  // namespace rillflow
