// Image files: reading JPEG, PNG, GIF, BMP, WebP and JPEG XL, and writing the first two. Bad data
// gives an invalid-argument error.
#pragma once

#include <string>
#include <string_view>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow::image {

struct JpegReading {
  // Shrinks by 1, 2, 4 or 8.
  int ratio = 1;
  bool fancy_upscaling = true;
  bool accurate_dct = false;
  // A file that ends early is accepted if it holds this fraction of its rows.
  bool recovers_truncated = false;
  double acceptable_fraction = 1;
  // [y, x, height, width], or empty.
  Dims window;
};

struct Reading {
  // 1, 3 or 4, or 0 for those of the file.
  int channels = 0;
  // Whether a file of 16 bits may give uint16.
  bool allows_wide = false;
  bool stops_at_first_frame = false;
  JpegReading jpeg;
};

// Gives [height, width, channels], after an axis of frames for GIF and WebP.
Tensor DecodeImage(std::string_view file, const Reading& reading);

inline bool IsJpeg(std::string_view file) { return file.starts_with("\xff\xd8\xff"); }
Shape ShapeOfJpeg(std::string_view file);

struct JpegWriting {
  int64_t quality = 95;
  bool progressive = false;
  bool optimize_size = false;
  bool chroma_downsampling = true;
  bool density_per_centimetre = false;
  int64_t x_density = 300;
  int64_t y_density = 300;
  std::string_view xmp_metadata;
};

// Of uint8 with 1 or 3 channels.
std::string EncodeJpeg(const Tensor& image, const JpegWriting& writing);
// Of uint8 or uint16 with 1 to 4 channels.
std::string EncodePng(const Tensor& image, int compression);

}  // namespace rillflow::image
