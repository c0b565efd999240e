#include "tensorflow/core/kernels/cpu/movement/rearrange.h"

#include <algorithm>

#include "tensorflow/core/kernels/cpu/movement/move_bytes.h"
#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

Layout Moved(Layout layout, int axis, int64_t steps) {
  layout.offset += steps * layout.strides[axis];
  return layout;
}

// Runs through the first `size` positions of `axis` backwards.
Layout Flipped(Layout layout, int axis, int64_t size) {
  layout = Moved(std::move(layout), axis, size - 1);
  layout.strides[axis] = -layout.strides[axis];
  return layout;
}

void CopyColumns(std::span<const Tensor* const> parts, int64_t rows, const Tensor& whole,
                 bool joining) {
  if (whole.size() == 0) return;
  const int64_t width = whole.size() / rows, count = parts.size();
  Dims starts(count + 1);
  for (int64_t i = 0; i < count; ++i) starts[i + 1] = starts[i] + parts[i]->size() / rows;

  // Long pieces move in the order of the whole's memory, which the CPU then fetches ahead.
  const int64_t size = DTypeSize(whole.dtype());
  if (kPlainData.contains(whole.dtype()) && width * size >= 256 * count &&
      rows >= 4 * NumThreads()) {
    return ParallelFor(rows, GrainForCost(width), [&](int64_t begin, int64_t end) {
      char* in_whole = whole.mutable_data<char>() + begin * width * size;
      for (int64_t row = begin; row < end; ++row) {
        for (int64_t i = 0; i < count; ++i) {
          const int64_t bytes = (starts[i + 1] - starts[i]) * size;
          char* in_part = parts[i]->mutable_data<char>() + row * bytes;
          joining ? MoveBytes(in_part, in_whole, bytes) : MoveBytes(in_whole, in_part, bytes);
          in_whole += bytes;
        }
      }
    });
  }

  // A band of rows stays in the cache while the parts take turns at it.
  constexpr int64_t kMinBand = 16;
  const int64_t band = std::min(rows, std::max(kMinBand, GrainForCost(width)));
  const int64_t pieces = (rows + band - 1) / band * count;
  auto copy_pieces = [&](int64_t begin, int64_t end) {
    for (int64_t piece = begin; piece < end; ++piece) {
      const int64_t i = piece % count, row = piece / count * band;
      const int64_t box[] = {std::min(band, rows - row), starts[i + 1] - starts[i]};
      const Layout in_part{row * box[1], {box[1], 1}},
          in_whole{row * width + starts[i], {width, 1}};
      if (joining) {
        StridedCopy(box, *parts[i], in_part, whole, in_whole);
      } else {
        StridedCopy(box, whole, in_whole, *parts[i], in_part);
      }
    }
  };
  // A few large pieces are better shared among threads one at a time.
  if (pieces < 4 * NumThreads()) return copy_pieces(0, pieces);
  ParallelFor(pieces, band < rows ? count : GrainForCost(whole.size() / pieces), copy_pieces);
}

void RollFrom(int axis, const Tensor& input, const Layout& from, IntSpan shifts, Dims& box,
              const Tensor& output, const Layout& to) {
  while (axis < box.size() && shifts[axis] == 0) ++axis;
  if (axis == box.size()) return StridedCopy(box, input, from, output, to);
  const int64_t shift = shifts[axis], rest = input.dim(axis) - shift;
  box[axis] = rest;
  RollFrom(axis + 1, input, from, shifts, box, output, Moved(to, axis, shift));
  box[axis] = shift;
  RollFrom(axis + 1, input, Moved(from, axis, rest), shifts, box, output, to);
}

// Copies `input` into `output`, and then grows that box to the whole, an axis at a time. It calls
// fill(box, layout, axis, step) for the slab on each side, where step is -1 before and 1 after.
void Surround(const Tensor& input, IntSpan before, const Tensor& output,
              FunctionRef<void(IntSpan, const Layout&, int, int)> fill) {
  if (output.size() == 0) return;
  Dims box = input.shape().dims();
  Layout inside = BoxAt(output.shape().dims(), before);
  StridedCopy(box, input, Dense(box), output, inside);
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    box[axis] = output.dim(axis) - input.dim(axis) - before[axis];
    fill(box, Moved(inside, axis, input.dim(axis)), axis, 1);
    box[axis] = before[axis];
    inside = Moved(std::move(inside), axis, -before[axis]);
    fill(box, inside, axis, -1);
    box[axis] = output.dim(axis);
  }
}

}  // namespace

void Fill(const Tensor& value, const Tensor& output) {
  const int64_t box[] = {output.size()};
  StridedCopy(box, value, {0, {0}}, output, {0, {1}});
}

void FillZeros(const Tensor& output) { Fill(Tensor::Zeros(output.dtype(), {}), output); }

void Broadcast(const Tensor& input, const Tensor& output) {
  const Dims& box = output.shape().dims();
  StridedCopy(box, input, Stretched(input.shape().dims(), output.rank()), output, Dense(box));
}

void Tile(const Tensor& input, const Tensor& output) {
  if (output.size() == 0) return;
  const Dims strides = Strides(input.shape().dims());
  Dims box;
  Layout from;
  for (int i = 0; i < input.rank(); ++i) {
    box.append(Dims{output.dim(i) / input.dim(i), input.dim(i)});
    from.strides.append(Dims{0, strides[i]});
  }
  StridedCopy(box, input, from, output, Dense(box));
}

void JoinColumns(std::span<const Tensor* const> parts, int64_t rows, const Tensor& whole) {
  CopyColumns(parts, rows, whole, /*joining=*/true);
}

void SplitColumns(const Tensor& whole, int64_t rows, std::span<const Tensor* const> parts) {
  CopyColumns(parts, rows, whole, /*joining=*/false);
}

void Reverse(const Tensor& input, IntSpan axes, const Tensor& output) {
  const Dims& box = input.shape().dims();
  Layout from = Dense(box);
  for (int64_t axis : axes) from = Flipped(std::move(from), axis, box[axis]);
  StridedCopy(box, input, from, output, Dense(box));
}

void ReverseSequences(const Tensor& input, IntSpan lengths, int batch_axis, int sequence_axis,
                      const Tensor& output) {
  if (input.size() == 0) return;
  const Layout whole = Dense(input.shape().dims());
  const int64_t batch = lengths.size();
  ParallelFor(batch, GrainForCost(input.size() / batch), [&](int64_t begin, int64_t end) {
    Dims box = input.shape().dims();
    box[batch_axis] = 1;
    for (int64_t i = begin; i < end; ++i) {
      const Layout head = Moved(whole, batch_axis, i),
                   tail = Moved(head, sequence_axis, lengths[i]);
      box[sequence_axis] = lengths[i];
      StridedCopy(box, input, Flipped(head, sequence_axis, lengths[i]), output, head);
      box[sequence_axis] = input.dim(sequence_axis) - lengths[i];
      StridedCopy(box, input, tail, output, tail);
    }
  });
}

void Roll(const Tensor& input, IntSpan shifts, const Tensor& output) {
  if (input.size() == 0) return;
  Dims box = input.shape().dims();
  const Layout whole = Dense(box);
  RollFrom(0, input, whole, shifts, box, output, whole);
}

void Pad(const Tensor& input, IntSpan before, const Tensor& value, const Tensor& output) {
  const Layout repeated{0, Dims(input.rank(), 0)};
  Surround(input, before, output, [&](IntSpan box, const Layout& slab, int, int) {
    StridedCopy(box, value, repeated, output, slab);
  });
}

void MirrorPad(const Tensor& input, IntSpan before, int skipped, const Tensor& output) {
  Surround(input, before, output, [&](IntSpan box, const Layout& slab, int axis, int step) {
    const Layout original = Moved(slab, axis, -step * (box[axis] + skipped));
    StridedCopy(box, output, Flipped(original, axis, box[axis]), output, slab);
  });
}

}  // namespace rillflow
