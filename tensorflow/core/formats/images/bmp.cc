// Uncompressed BMP, with a palette or with 16, 24 or 32 bits a pixel.
#include <algorithm>
#include <bit>
#include <cstring>

#include "tensorflow/core/formats/images/decoders.h"

namespace rillflow::image {
namespace {

template <typename T>
int64_t Field(std::string_view file, int64_t offset) {
  RF_REQUIRE(offset + sizeof(T) <= file.size(), "Invalid BMP data: the header is cut short");
  T value;
  std::memcpy(&value, file.data() + offset, sizeof(T));
  return value;
}

// The bits of a pixel that hold one channel.
struct Channel {
  uint8_t From(uint32_t pixel) const { return mask ? uint64_t{pixel & mask} * 255 / mask : 255; }
  uint32_t mask;
};

}  // namespace

Tensor ReadBmp(std::string_view file, const Reading&) {
  constexpr int kPlain = 0, kMasked = 3;
  const int64_t start = Field<uint32_t>(file, 10), header = Field<uint32_t>(file, 14);
  const int64_t width = Field<int32_t>(file, 18), signed_height = Field<int32_t>(file, 22);
  const int64_t bits = Field<uint16_t>(file, 28), compression = Field<uint32_t>(file, 30);
  RF_REQUIRE(header >= 40 && (compression == kPlain || (compression == kMasked && bits >= 16)) &&
                 (bits == 24 || (std::has_single_bit<uint64_t>(bits) && bits <= 32)),
             "a BMP must be uncompressed, with a header of 40 bytes or more, but has compression ",
             compression, ", ", bits, " bits a pixel and a header of ", header);
  RF_REQUIRE(start >= 14 + header, "Invalid BMP data: the pixels start inside the header");
  const int64_t height = std::abs(signed_height), stride = (width * bits + 31) / 32 * 4;
  CheckImageSize({height, width});
  RF_REQUIRE(start + stride * height <= std::ssize(file), "Invalid BMP data: ", height, " by ",
             width, " pixels need ", start + stride * height, " bytes, but the file has ",
             file.size());

  Channel channels[4] = {{0xff0000}, {0xff00}, {0xff}, {0xff000000}};
  if (bits == 16) channels[0] = {0x7c00}, channels[1] = {0x3e0}, channels[2] = {0x1f};
  for (int c = 0; compression == kMasked && c < 4; ++c)
    channels[c].mask = c < 3 || header >= 56 ? Field<uint32_t>(file, 54 + 4 * c) : 0;
  // TensorFlow's own gray files have no palette.
  uint32_t palette[256];
  bool is_gray = bits <= 8;
  for (int64_t i = 0; bits <= 8 && i < 1 << bits; ++i) {
    const int64_t at = 14 + header + 4 * i;
    palette[i] = at + 4 <= start ? Field<uint32_t>(file, at) & 0xffffff : i * 0x010101;
    is_gray &= palette[i] == (palette[i] & 0xff) * 0x010101;
  }

  const Tensor image = AllocateImage({height, width, is_gray ? 1 : bits == 32 ? 4 : 3});
  uint8_t* result = image.mutable_data<uint8_t>();
  for (int64_t y = 0; y < height; ++y) {
    const auto* row = reinterpret_cast<const uint8_t*>(file.data()) + start +
                      (signed_height < 0 ? y : height - 1 - y) * stride;
    for (int64_t x = 0; x < width; ++x) {
      const uint8_t* bytes = row + x * bits / 8;
      uint32_t pixel = 0;
      for (int i = 0; i < bits / 8; ++i) pixel |= uint32_t{bytes[i]} << 8 * i;
      if (bits <= 8) pixel = palette[*bytes >> (8 - bits - x * bits % 8) & ((1 << bits) - 1)];
      for (int c = 0; c < image.dim(2); ++c) *result++ = channels[c].From(pixel);
    }
  }
  return image;
}

}  // namespace rillflow::image
