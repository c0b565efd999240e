#include "tensorflow/core/formats/images/decoders.h"

#include <limits>

#include "tensorflow/core/formats/limits/limits.h"

namespace rillflow::image {
namespace {

// Gray and colour convert by the weights of ITU-R BT.601, and a new alpha is opaque.
template <typename T>
void ConvertChannels(const Tensor& image, const Tensor& result) {
  const int64_t had = image.dim(-1), wanted = result.dim(-1);
  const T* from = image.data<T>();
  T* to = result.mutable_data<T>();
  for (const T* end = from + image.size(); from < end; from += had, to += wanted) {
    const T r = from[0], g = from[had > 2], b = from[2 * (had > 2)];
    if (wanted == 1) {
      to[0] = (299 * r + 587 * g + 114 * b + 500) / 1000;
    } else {
      to[0] = r, to[1] = g, to[2] = b;
      if (wanted == 4) to[3] = had % 2 ? std::numeric_limits<T>::max() : from[had - 1];
    }
  }
}

auto* ReaderOf(std::string_view file) {
  using namespace std::string_view_literals;
  if (IsJpeg(file)) return ReadJpeg;
  if (file.starts_with("\x89PNG\r\n\x1a\n")) return ReadPng;
  if (file.starts_with("GIF8")) return ReadGif;
  if (file.starts_with("BM")) return ReadBmp;
  if (file.starts_with("RIFF") && file.size() >= 12 && file.substr(8, 4) == "WEBP") return ReadWebp;
  if (file.starts_with("\xff\x0a") || file.starts_with("\0\0\0\x0cJXL "sv)) return ReadJpegXl;
  RF_REQUIRE(!file.empty(), "Input is empty.");
  Throw(Code::kInvalidArgument,
        "Unknown image file format. One of JPEG, JPEG XL, PNG, GIF, BMP, WebP required.");
}

}  // namespace

void CheckImageSize(const Shape& shape, DType dtype) {
  constexpr const char* kVariable = "RILLFLOW_MAX_IMAGE_BYTES";
  const int64_t limit = LimitFromEnvironment(kVariable, int64_t{512} << 20);
  double bytes = DTypeSize(dtype);
  for (int64_t size : shape.dims()) {
    RF_REQUIRE(size > 0, "the file says that its image has shape ", shape);
    bytes *= size;
  }
  RF_REQUIRE(bytes <= limit, "the file says that its image has shape ", shape,
             ", which is over the limit of ", limit, " bytes. If that is so, raise ", kVariable);
}

Tensor AllocateImage(const Shape& shape, DType dtype) {
  CheckImageSize(shape, dtype);
  return Tensor(dtype, shape);
}

Tensor DecodeImage(std::string_view file, const Reading& reading) {
  const Tensor image = ReaderOf(file)(file, reading);
  if (reading.channels == 0 || reading.channels == image.dim(-1)) return image;
  Shape shape = image.shape();
  shape.dims().back() = reading.channels;
  const Tensor result = AllocateImage(shape, image.dtype());
  (image.dtype() == DType::kUInt8 ? ConvertChannels<uint8_t> : ConvertChannels<uint16_t>)(image,
                                                                                          result);
  return result;
}

}  // namespace rillflow::image
