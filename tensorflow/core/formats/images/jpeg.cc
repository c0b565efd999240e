// JPEG, through libjpeg-turbo. Its errors are thrown through its own frames.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// After <cstdio>, which they need.
#include <jpeglib.h>

#include <jerror.h>

#include "tensorflow/core/formats/images/decoders.h"

namespace rillflow::image {
namespace {

// Each scan of a progressive file passes over the whole image, however few bytes it has.
constexpr int kMostScans = 1000;

struct Errors : jpeg_error_mgr {
  Errors() {
    jpeg_std_error(this);
    error_exit = Fail;
    emit_message = [](j_common_ptr codec, int) {
      if (codec->err->msg_code == JWRN_JPEG_EOF) Fail(codec);
    };
  }
  static void Fail(j_common_ptr codec) {
    char text[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, text);
    Throw(Code::kInvalidArgument, codec->is_decompressor ? "Invalid JPEG data: " : "", text);
  }
};

class Reader {
 public:
  Reader() {
    codec.err = &errors_;
    jpeg_create_decompress(&codec);
    codec.progress = &progress_;
  }
  ~Reader() { jpeg_destroy_decompress(&codec); }

  Shape ReadHeader(std::string_view file) {
    jpeg_mem_src(&codec, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    jpeg_read_header(&codec, TRUE);
    return {codec.image_height, codec.image_width, codec.num_components};
  }

  jpeg_decompress_struct codec;

 private:
  static void CountScans(j_common_ptr codec) {
    RF_REQUIRE(reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number <= kMostScans,
               "Invalid JPEG data: it has over ", kMostScans, " scans");
  }
  Errors errors_;
  jpeg_progress_mgr progress_ = {.progress_monitor = CountScans};
};

// Adobe's programs store the inks inverted.
void InksToRgb(const uint8_t* inks, bool is_inverted, int64_t count, uint8_t* rgb) {
  const int flip = is_inverted ? 0 : 255;
  for (int64_t x = 0; x < count; ++x, inks += 4) {
    for (int c = 0; c < 3; ++c) *rgb++ = (inks[c] ^ flip) * (inks[3] ^ flip) / 255;
  }
}

}  // namespace

Shape ShapeOfJpeg(std::string_view file) { return Reader().ReadHeader(file); }

Tensor ReadJpeg(std::string_view file, const Reading& reading) {
  const JpegReading& settings = reading.jpeg;
  Reader reader;
  jpeg_decompress_struct& codec = reader.codec;
  CheckImageSize(reader.ReadHeader(file));
  const bool has_inks = codec.num_components == 4;
  const bool is_gray =
      !has_inks && (reading.channels ? reading.channels : codec.num_components) == 1;
  codec.out_color_space = has_inks ? JCS_CMYK : is_gray ? JCS_GRAYSCALE : JCS_RGB;
  codec.scale_num = 1, codec.scale_denom = settings.ratio;
  codec.do_fancy_upsampling = settings.fancy_upscaling;
  codec.dct_method = settings.accurate_dct ? JDCT_ISLOW : JDCT_IFAST;
  jpeg_start_decompress(&codec);

  const Dims whole = {0, 0, codec.output_height, codec.output_width};
  const Dims& window = settings.window.empty() ? whole : settings.window;
  const int64_t top = window[0], left = window[1], height = window[2], width = window[3];
  RF_REQUIRE(std::min(top, left) >= 0 && std::min(height, width) > 0 && top + height <= whole[2] &&
                 left + width <= whole[3],
             "Invalid JPEG data or crop window: [", StrJoin(window), "] is not inside ", whole[2],
             " by ", whole[3], " pixels");
  // With a margin, so that the colours at the window's edges are those of the whole image.
  JDIMENSION first = std::max<int64_t>(left - 2, 0),
             count = std::min(left + width + 2, whole[3]) - first;
  if (count < whole[3]) jpeg_crop_scanline(&codec, &first, &count);

  const Tensor image = AllocateImage({height, width, is_gray ? 1 : 3});
  const int64_t size = width * image.dim(2);
  const bool is_direct = !has_inks && count == width;
  std::vector<uint8_t> line(is_direct ? 0 : count * codec.output_components);
  uint8_t* row = image.mutable_data<uint8_t>();
  int64_t y = 0;
  try {
    if (top > 0) jpeg_skip_scanlines(&codec, top);
    for (; y < height; ++y, row += size) {
      uint8_t* target = is_direct ? row : line.data();
      jpeg_read_scanlines(&codec, &target, 1);
      const uint8_t* wanted = target + (left - first) * codec.output_components;
      if (has_inks) InksToRgb(wanted, codec.saw_Adobe_marker, width, row);
      if (!has_inks && !is_direct) std::memcpy(row, wanted, size);
    }
  } catch (const Error&) {
    // Recovering keeps the rows that were read, and repeats the last. Without it the rest is black.
    if (y < settings.acceptable_fraction * height && !settings.recovers_truncated) throw;
    std::memset(row, 0, (height - y) * size);
    for (; settings.recovers_truncated && y > 0 && y < height; ++y, row += size)
      std::memcpy(row, row - size, size);
  }
  return image;
}

std::string EncodeJpeg(const Tensor& image, const JpegWriting& writing) {
  RF_REQUIRE(writing.quality >= 0 && writing.quality <= 100, "quality must be in [0, 100], but is ",
             writing.quality);
  RF_REQUIRE(std::max(image.dim(0), image.dim(1)) <= JPEG_MAX_DIMENSION,
             "a JPEG cannot have shape ", image.shape());
  RF_REQUIRE(std::min(writing.x_density, writing.y_density) >= 0 &&
                 std::max(writing.x_density, writing.y_density) <= UINT16_MAX,
             "the densities must be in [0, 65535]");
  Errors errors;
  jpeg_compress_struct codec;
  codec.err = &errors;
  jpeg_create_compress(&codec);
  const AtExit destroy{[&] { jpeg_destroy_compress(&codec); }};

  std::string file(4096, 0);
  jpeg_destination_mgr destination = {
      reinterpret_cast<JOCTET*>(file.data()), file.size(), [](j_compress_ptr) {},
      [](j_compress_ptr codec) -> boolean {
        std::string& file = *static_cast<std::string*>(codec->client_data);
        codec->dest->free_in_buffer = file.size();
        file.resize(2 * file.size());
        codec->dest->next_output_byte = reinterpret_cast<JOCTET*>(&file[file.size() / 2]);
        return TRUE;
      },
      [](j_compress_ptr) {}};
  codec.dest = &destination, codec.client_data = &file;
  codec.image_height = image.dim(0), codec.image_width = image.dim(1);
  codec.input_components = image.dim(2);
  codec.in_color_space = image.dim(2) == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&codec);
  codec.optimize_coding = writing.optimize_size;
  codec.density_unit = writing.density_per_centimetre ? 2 : 1;
  codec.X_density = writing.x_density, codec.Y_density = writing.y_density;
  jpeg_set_quality(&codec, writing.quality, TRUE);
  if (writing.progressive) jpeg_simple_progression(&codec);
  if (!writing.chroma_downsampling)
    codec.comp_info->h_samp_factor = codec.comp_info->v_samp_factor = 1;
  jpeg_start_compress(&codec, TRUE);
  if (!writing.xmp_metadata.empty()) {
    const std::string marker =
        "http://ns.adobe.com/xap/1.0/" + ('\0' + std::string(writing.xmp_metadata));
    jpeg_write_marker(&codec, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(marker.data()),
                      std::min<size_t>(marker.size(), UINT32_MAX));
  }
  for (int64_t y = 0; y < image.dim(0); ++y) {
    uint8_t* row = image.mutable_data<uint8_t>() + y * image.dim(1) * image.dim(2);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  file.resize(file.size() - destination.free_in_buffer);
  return file;
}

}  // namespace rillflow::image
