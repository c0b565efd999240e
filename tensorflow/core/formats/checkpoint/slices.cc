#include "tensorflow/core/formats/checkpoint/slices.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace rillflow {
namespace {

void AppendBigEndian(std::string& key, unsigned __int128 number, int bytes) {
  while (bytes--) key += static_cast<char>(number >> (8 * bytes));
}

// Keys spell numbers so that their bytes sort as the numbers do: by a length and then the digits,
void AppendUnsigned(std::string& key, uint64_t number) {
  const int bytes = (std::bit_width(number) + 7) / 8;
  key += static_cast<char>(bytes);
  AppendBigEndian(key, number, bytes);
}

// or, with a sign, by flipping as many leading bits as there are bytes.
void AppendSigned(std::string& key, int64_t number) {
  const int bytes = std::bit_width<uint64_t>(number < 0 ? ~number : number) / 7 + 1;
  AppendBigEndian(key, number ^ (((__int128{1} << bytes) - 1) << (7 * bytes)), bytes);
}

bool TakeNumber(std::string_view& text, int64_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  text = {end, text.end()};
  return error == std::errc() && number >= 0;
}

bool TakeLetter(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

bool ParseInto(std::string_view text, TensorSlice& slice) {
  while (text.find(' ') != text.npos) {
    int64_t size;
    if (!TakeNumber(text, size) || !TakeLetter(text, ' ')) return false;
    slice.whole.dims().push_back(size);
  }
  do {
    Extent& extent = slice.extents.emplace_back();
    if (TakeLetter(text, '-')) continue;
    if (!TakeNumber(text, extent.start) || !TakeLetter(text, ',')) return false;
    if (!TakeNumber(text, extent.length)) return false;
  } while (TakeLetter(text, ':'));
  return text.empty() && slice.is_valid();
}

}  // namespace

TensorSlice TensorSlice::All(const Shape& whole) {
  return {whole, std::vector<Extent>(whole.rank())};
}

std::optional<TensorSlice> TensorSlice::Parse(std::string_view text) {
  if (text.empty()) return std::nullopt;
  TensorSlice slice;
  RF_REQUIRE(ParseInto(text, slice), "'", text,
             "' is not a shape and a slice within it, such as '4 6 0,2:-'");
  return slice;
}

bool TensorSlice::is_valid() const {
  if (std::ssize(extents) != whole.rank()) return false;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const auto [start, length] = extents[axis];
    if (start < 0 || length < Extent::kWhole) return false;
    if (length == Extent::kWhole ? start != 0 : length > whole[axis] - start) return false;
  }
  return true;
}

Shape TensorSlice::shape() const {
  Shape shape = whole;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (extents[axis].length != Extent::kWhole) shape.dims()[axis] = extents[axis].length;
  }
  return shape;
}

TensorSlice TensorSlice::Overlap(const TensorSlice& other) const {
  const Shape mine = shape(), theirs = other.shape();
  TensorSlice common = {whole, {}};
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const int64_t a = extents[axis].start, b = other.extents[axis].start, start = std::max(a, b);
    const int64_t end = std::max(start, std::min(a + mine[axis], b + theirs[axis]));
    common.extents.push_back({start, end - start});
  }
  return common;
}

std::string TensorSlice::Key(std::string_view name) const {
  std::string key(1, '\0');
  for (const char letter : name) {
    key += letter;
    if (letter == '\0' || letter == '\xff') key += static_cast<char>(~letter);
  }
  key += {'\0', '\1'};
  AppendUnsigned(key, extents.size());
  for (const Extent& extent : extents) {
    AppendSigned(key, extent.start);
    AppendSigned(key, extent.length);
  }
  return key;
}

void CopyOverlap(const TensorSlice& from, const Tensor& source, const TensorSlice& to,
                 const Tensor& target) {
  const TensorSlice common = from.Overlap(to);
  const int rank = source.rank();
  const int64_t count = common.shape().num_elements(), size = DTypeSize(source.dtype());
  const int64_t run = rank ? common.extents.back().length : 1;
  for (int64_t first = 0; first < count; first += run) {
    int64_t rest = first, read = 0, written = 0, source_stride = 1, target_stride = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const int64_t position = common.extents[axis].start + rest % common.extents[axis].length;
      rest /= common.extents[axis].length;
      read += (position - from.extents[axis].start) * source_stride;
      written += (position - to.extents[axis].start) * target_stride;
      source_stride *= source.dim(axis);
      target_stride *= target.dim(axis);
    }
    CopyElements(source.dtype(), source.data<char>() + read * size,
                 target.mutable_data<char>() + written * size, run);
  }
}

}  // namespace rillflow
