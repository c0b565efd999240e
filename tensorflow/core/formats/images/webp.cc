// WebP, still and animated, through libwebp.
#include <webp/decode.h>
#include <webp/demux.h>

#include <cstring>

#include "tensorflow/core/formats/images/decoders.h"

namespace rillflow::image {

Tensor ReadWebp(std::string_view file, const Reading& reading) {
  const WebPData data = {reinterpret_cast<const uint8_t*>(file.data()), file.size()};
  WebPBitstreamFeatures features;
  RF_REQUIRE(WebPGetFeatures(data.bytes, data.size, &features) == VP8_STATUS_OK,
             "Invalid WebP data: the header cannot be read");
  const bool has_alpha = features.has_alpha || features.has_animation;
  Shape shape = {1, features.height, features.width, has_alpha ? 4 : 3};
  if (!features.has_animation) {
    const Tensor image = AllocateImage(shape);
    const auto decode = has_alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    RF_REQUIRE(decode(data.bytes, data.size, image.mutable_data<uint8_t>(), image.size(),
                      shape[2] * shape[3]),
               "Invalid WebP data: the image is damaged or cut short");
    return image;
  }
  CheckImageSize(shape);
  WebPAnimDecoder* decoder = WebPAnimDecoderNew(&data, nullptr);
  const AtExit destroy{[&] { WebPAnimDecoderDelete(decoder); }};
  WebPAnimInfo info;
  RF_REQUIRE(decoder && WebPAnimDecoderGetInfo(decoder, &info),
             "Invalid WebP data: the animation is damaged or cut short");
  const Tensor frames = AllocateImage({reading.stops_at_first_frame ? 1 : info.frame_count,
                                       info.canvas_height, info.canvas_width, 4});
  const int64_t size = frames.size() / frames.dim(0);
  for (int64_t i = 0; i < frames.dim(0); ++i) {
    uint8_t* canvas;
    int time;
    RF_REQUIRE(WebPAnimDecoderGetNext(decoder, &canvas, &time), "Invalid WebP data: frame ", i,
               " is damaged");
    std::memcpy(frames.mutable_data<uint8_t>() + i * size, canvas, size);
  }
  return frames;
}

}  // namespace rillflow::image
