// GIF, through giflib. Each frame is drawn over the earlier ones, on black.
#include <gif_lib.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "tensorflow/core/formats/images/decoders.h"

namespace rillflow::image {
namespace {

int TakeBytes(GifFileType* gif, GifByteType* bytes, int wanted) {
  std::string_view& rest = *static_cast<std::string_view*>(gif->UserData);
  const size_t count = rest.copy(reinterpret_cast<char*>(bytes), wanted);
  rest.remove_prefix(count);
  return count;
}

[[noreturn]] void Fail(int error) {
  const char* text = GifErrorString(error);
  Throw(Code::kInvalidArgument, "Invalid GIF data: ", text ? text : "it cannot be read");
}

void Check(GifFileType* gif, int status) {
  if (status == GIF_ERROR) Fail(gif->Error);
}

class Animation {
 public:
  explicit Animation(GifFileType* gif) : gif_(gif) {}

  void ReadExtension() {
    int code;
    GifByteType* block;
    Check(gif_, DGifGetExtension(gif_, &code, &block));
    if (block && code == GRAPHICS_EXT_FUNC_CODE) DGifExtensionToGCB(block[0], block + 1, &control_);
    while (block) Check(gif_, DGifGetExtensionNext(gif_, &block));
  }

  void ReadFrame() {
    Check(gif_, DGifGetImageDesc(gif_));
    const GifImageDesc& frame = gif_->Image;
    if (shape_[0]++ == 0) {
      shape_[1] = std::max(gif_->SHeight, frame.Top + frame.Height);
      shape_[2] = std::max(gif_->SWidth, frame.Left + frame.Width);
    }
    CheckImageSize(shape_);
    CheckImageSize({frame.Height, frame.Width});
    canvas_.resize(shape_.Slice(1).num_elements());
    frames_.insert(frames_.end(), canvas_.begin(), canvas_.end());
    std::vector<GifPixelType> line(frame.Width);
    // The first row and the step of each pass. The last is for a frame that is not interlaced.
    constexpr int kPasses[][2] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}, {0, 1}};
    for (const auto& [first, step] :
         std::span(kPasses).subspan(frame.Interlace ? 0 : 4, frame.Interlace ? 4 : 1)) {
      for (int y = first; y < frame.Height; y += step) {
        Check(gif_, DGifGetLine(gif_, line.data(), frame.Width));
        if (frame.Top + y < shape_[1]) Draw(line, frame.Top + y);
      }
    }
    control_ = kPlain;
  }

  Tensor Finish() const {
    const Tensor result = AllocateImage(shape_);
    std::ranges::copy(frames_, result.mutable_data<uint8_t>());
    return result;
  }

 private:
  static constexpr GraphicsControlBlock kPlain = {.TransparentColor = NO_TRANSPARENT_COLOR};

  // Draws a row in the latest frame, and leaves on the canvas what the next frame starts from.
  void Draw(std::span<const GifPixelType> line, int64_t y) {
    const ColorMapObject* colors = gif_->Image.ColorMap ? gif_->Image.ColorMap : gif_->SColorMap;
    RF_REQUIRE(colors, "Invalid GIF data: a frame has no colour table");
    uint8_t* const shown = frames_.data() + frames_.size() - canvas_.size();
    for (int64_t i = 0, x = gif_->Image.Left; i < std::ssize(line) && x < shape_[2]; ++i, ++x) {
      const int64_t at = 3 * (y * shape_[2] + x);
      if (line[i] != control_.TransparentColor) {
        RF_REQUIRE(line[i] < colors->ColorCount, "Invalid GIF data: a colour is not in its table");
        std::memcpy(shown + at, &colors->Colors[line[i]], 3);
      }
      if (control_.DisposalMode == DISPOSE_BACKGROUND) {
        std::memset(&canvas_[at], 0, 3);
      } else if (control_.DisposalMode != DISPOSE_PREVIOUS) {
        std::memcpy(&canvas_[at], shown + at, 3);
      }
    }
  }

  GifFileType* gif_;
  GraphicsControlBlock control_ = kPlain;
  Shape shape_ = {0, 0, 0, 3};
  std::vector<uint8_t> canvas_, frames_;
};

}  // namespace

Tensor ReadGif(std::string_view file, const Reading& reading) {
  int error;
  GifFileType* gif = DGifOpen(&file, TakeBytes, &error);
  if (!gif) Fail(error);
  const AtExit close{[&] { DGifCloseFile(gif, &error); }};
  Animation animation(gif);
  for (GifRecordType kind = UNDEFINED_RECORD_TYPE; kind != TERMINATE_RECORD_TYPE;) {
    Check(gif, DGifGetRecordType(gif, &kind));
    if (kind == EXTENSION_RECORD_TYPE) animation.ReadExtension();
    if (kind == IMAGE_DESC_RECORD_TYPE) animation.ReadFrame();
    if (kind == IMAGE_DESC_RECORD_TYPE && reading.stops_at_first_frame) break;
  }
  return animation.Finish();
}

}  // namespace rillflow::image
