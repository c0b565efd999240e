// The first frame of a JPEG XL file, through libjxl.
#include <jxl/decode.h>

#include "tensorflow/core/formats/images/decoders.h"

namespace rillflow::image {

Tensor ReadJpegXl(std::string_view file, const Reading& reading) {
  JxlDecoder* decoder = JxlDecoderCreate(nullptr);
  const AtExit destroy{[&] { JxlDecoderDestroy(decoder); }};
  const auto expect = [](JxlDecoderStatus status, JxlDecoderStatus wanted = JXL_DEC_SUCCESS) {
    RF_REQUIRE(status == wanted, "Invalid JPEG XL data: the file is damaged or cut short");
  };
  expect(JxlDecoderSubscribeEvents(decoder, JXL_DEC_BASIC_INFO | JXL_DEC_FULL_IMAGE));
  expect(JxlDecoderSetInput(decoder, reinterpret_cast<const uint8_t*>(file.data()), file.size()));
  JxlDecoderCloseInput(decoder);
  expect(JxlDecoderProcessInput(decoder), JXL_DEC_BASIC_INFO);
  JxlBasicInfo info;
  expect(JxlDecoderGetBasicInfo(decoder, &info));
  const bool is_wide = reading.allows_wide && info.bits_per_sample > 8;
  const JxlPixelFormat format = {info.num_color_channels + (info.alpha_bits > 0),
                                 is_wide ? JXL_TYPE_UINT16 : JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN, 0};
  const Tensor image = AllocateImage({info.ysize, info.xsize, format.num_channels},
                                     is_wide ? DType::kUInt16 : DType::kUInt8);
  expect(JxlDecoderProcessInput(decoder), JXL_DEC_NEED_IMAGE_OUT_BUFFER);
  expect(JxlDecoderSetImageOutBuffer(decoder, &format, image.mutable_data(), image.bytes()));
  expect(JxlDecoderProcessInput(decoder), JXL_DEC_FULL_IMAGE);
  return image;
}

}  // namespace rillflow::image
