// The reader of each format. One may give other channels than were asked for.
#pragma once

#include "tensorflow/core/formats/images/codecs.h"

namespace rillflow::image {

// Throws if an image is empty or larger than the limit, as one whose header lies would be.
void CheckImageSize(const Shape& shape, DType dtype = DType::kUInt8);
Tensor AllocateImage(const Shape& shape, DType dtype = DType::kUInt8);

Tensor ReadBmp(std::string_view file, const Reading& reading);
Tensor ReadGif(std::string_view file, const Reading& reading);
Tensor ReadJpeg(std::string_view file, const Reading& reading);
Tensor ReadJpegXl(std::string_view file, const Reading& reading);
Tensor ReadPng(std::string_view file, const Reading& reading);
Tensor ReadWebp(std::string_view file, const Reading& reading);

// Calls a function when a scope ends, to free what a C library holds.
template <typename Function>
struct AtExit {
  ~AtExit() { function(); }
  Function function;
};

}  // namespace rillflow::image
