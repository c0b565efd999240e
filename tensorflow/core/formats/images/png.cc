// PNG, through libpng. Its errors are thrown through its own frames.
#include <png.h>

#include <algorithm>
#include <cstring>

#include "tensorflow/core/formats/images/decoders.h"

namespace rillflow::image {
namespace {

// libpng clears rows of up to 8 bytes a pixel before it tells how large the result will be.
constexpr int64_t kWidestRow = 1 << 24;

void Fail(png_structp, const char* message) {
  Throw(Code::kInvalidArgument, "Invalid PNG data: ", message);
}
void Ignore(png_structp, const char*) {}

void TakeBytes(png_structp png, png_bytep bytes, size_t count) {
  std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) Fail(png, "the file is cut short");
  std::memcpy(bytes, rest.data(), count);
  rest.remove_prefix(count);
}

void AppendBytes(png_structp png, png_bytep bytes, size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), count);
}

}  // namespace

Tensor ReadPng(std::string_view file, const Reading& reading) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, Fail, Ignore);
  png_infop info = png_create_info_struct(png);
  const AtExit destroy{[&] { png_destroy_read_struct(&png, &info, nullptr); }};
  png_set_read_fn(png, &file, TakeBytes);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // Compressed text is of no use here, and libpng would keep gigabytes of it from a small file.
  static constexpr png_byte kTextChunks[] = "zTXt\0iTXt";
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, kTextChunks, 2);
  png_read_info(png, info);
  const int64_t height = png_get_image_height(png, info), width = png_get_image_width(png, info);
  RF_REQUIRE(width <= kWidestRow, "a PNG may be ", kWidestRow, " pixels wide, but this says ",
             width);
  CheckImageSize({height, width, png_get_channels(png, info)});
  const int kind = png_get_color_type(png, info);
  const bool is_wide = reading.allows_wide && png_get_bit_depth(png, info) == 16;
  // A colour that stands for transparency adds a channel only if one is asked for.
  const bool keeps_alpha = reading.channels
                               ? reading.channels == 4
                               : kind == PNG_COLOR_TYPE_PALETTE || kind & PNG_COLOR_MASK_ALPHA;
  png_set_expand(png);
  if (!keeps_alpha) png_set_strip_alpha(png);
  is_wide ? png_set_swap(png) : png_set_strip_16(png);
  if (reading.channels == 1 && kind & PNG_COLOR_MASK_COLOR)
    png_set_rgb_to_gray_fixed(png, 1, 29900, 58700);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const Tensor image = AllocateImage({height, width, png_get_channels(png, info)},
                                     is_wide ? DType::kUInt16 : DType::kUInt8);
  for (int64_t i = 0; i < passes * height; ++i)
    png_read_row(png, image.mutable_data<uint8_t>() + i % height * (image.bytes() / height),
                 nullptr);
  png_read_end(png, nullptr);
  return image;
}

std::string EncodePng(const Tensor& image, int compression) {
  RF_REQUIRE(image.size() > 0 && std::max(image.dim(0), image.dim(1)) <= PNG_UINT_31_MAX,
             "a PNG cannot have shape ", image.shape());
  static constexpr int kKinds[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                   PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, Fail, Ignore);
  png_infop info = png_create_info_struct(png);
  const AtExit destroy{[&] { png_destroy_write_struct(&png, &info); }};
  std::string file;
  png_set_write_fn(png, &file, AppendBytes, [](png_structp) {});
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_compression_level(png, compression);
  png_set_compression_mem_level(png, 9);
  png_set_IHDR(png, info, image.dim(1), image.dim(0), 8 * DTypeSize(image.dtype()),
               kKinds[image.shape()[2] - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  png_set_swap(png);
  for (int64_t y = 0; y < image.dim(0); ++y)
    png_write_row(png, image.data<uint8_t>() + y * (image.bytes() / image.dim(0)));
  png_write_end(png, nullptr);
  return file;
}

}  // namespace rillflow::image
