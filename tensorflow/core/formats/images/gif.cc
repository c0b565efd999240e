// GIF, through giflib. Each frame is drawn over the earlier ones, on black.
#include <gif_lib.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "tensorflow/core/formats/images/decoders.h"
#include "tensorflow/core/platform/function_ref.h"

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

// Calls `read_pixels` for each frame that is wanted, with the settings that precede it.
void ForEachFrame(std::string_view file, const Reading& reading,
                  FunctionRef<void(GifFileType*, const GraphicsControlBlock&)> read_pixels) {
  constexpr GraphicsControlBlock kPlain = {.TransparentColor = NO_TRANSPARENT_COLOR};
  int error;
  GifFileType* gif = DGifOpen(&file, TakeBytes, &error);
  if (!gif) Fail(error);
  const AtExit close{[&] { DGifCloseFile(gif, &error); }};
  GraphicsControlBlock control = kPlain;
  for (GifRecordType kind = UNDEFINED_RECORD_TYPE; kind != TERMINATE_RECORD_TYPE;) {
    Check(gif, DGifGetRecordType(gif, &kind));
    if (kind == EXTENSION_RECORD_TYPE) {
      int code;
      GifByteType* block;
      Check(gif, DGifGetExtension(gif, &code, &block));
      if (block && code == GRAPHICS_EXT_FUNC_CODE)
        DGifExtensionToGCB(block[0], block + 1, &control);
      while (block) Check(gif, DGifGetExtensionNext(gif, &block));
    } else if (kind == IMAGE_DESC_RECORD_TYPE) {
      Check(gif, DGifGetImageDesc(gif));
      read_pixels(gif, std::exchange(control, kPlain));
      if (reading.stops_at_first_frame) return;
    }
  }
}

// The header does not count the frames, and a few bytes can add one of any size.
Shape Measure(std::string_view file, const Reading& reading) {
  Shape shape = {0, 0, 0, 3};
  ForEachFrame(file, reading, [&](GifFileType* gif, const GraphicsControlBlock&) {
    const GifImageDesc& frame = gif->Image;
    if (shape[0]++ == 0) {
      shape[1] = std::max(gif->SHeight, frame.Top + frame.Height);
      shape[2] = std::max(gif->SWidth, frame.Left + frame.Width);
    }
    CheckImageSize(shape);
    CheckImageSize({frame.Height, frame.Width});
    int code_size;
    GifByteType* block;
    Check(gif, DGifGetCode(gif, &code_size, &block));
    while (block) Check(gif, DGifGetCodeNext(gif, &block));
  });
  return shape;
}

class Animation {
 public:
  explicit Animation(const Tensor& frames)
      : shape_(frames.shape()),
        shown_(frames.mutable_data<uint8_t>()),
        canvas_(shape_.Slice(1).num_elements()) {}

  void ReadFrame(GifFileType* gif, const GraphicsControlBlock& control) {
    const GifImageDesc& frame = gif->Image;
    std::ranges::copy(canvas_, shown_);
    std::vector<GifPixelType> line(frame.Width);
    // The first row and the step of each pass. The last is for a frame that is not interlaced.
    constexpr int kPasses[][2] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}, {0, 1}};
    for (const auto& [first, step] :
         std::span(kPasses).subspan(frame.Interlace ? 0 : 4, frame.Interlace ? 4 : 1)) {
      for (int y = first; y < frame.Height; y += step) {
        Check(gif, DGifGetLine(gif, line.data(), frame.Width));
        if (frame.Top + y < shape_[1]) Draw(*gif, control, line, frame.Top + y);
      }
    }
    shown_ += canvas_.size();
  }

 private:
  // Draws a row in the latest frame, and leaves on the canvas what the next frame starts from.
  void Draw(const GifFileType& gif, const GraphicsControlBlock& control,
            std::span<const GifPixelType> line, int64_t y) {
    const ColorMapObject* colors = gif.Image.ColorMap ? gif.Image.ColorMap : gif.SColorMap;
    RF_REQUIRE(colors, "Invalid GIF data: a frame has no colour table");
    for (int64_t i = 0, x = gif.Image.Left; i < std::ssize(line) && x < shape_[2]; ++i, ++x) {
      const int64_t at = 3 * (y * shape_[2] + x);
      if (line[i] != control.TransparentColor) {
        RF_REQUIRE(line[i] < colors->ColorCount, "Invalid GIF data: a colour is not in its table");
        std::memcpy(shown_ + at, &colors->Colors[line[i]], 3);
      }
      if (control.DisposalMode == DISPOSE_BACKGROUND) {
        std::memset(&canvas_[at], 0, 3);
      } else if (control.DisposalMode != DISPOSE_PREVIOUS) {
        std::memcpy(&canvas_[at], shown_ + at, 3);
      }
    }
  }

  const Shape shape_;
  uint8_t* shown_;
  std::vector<uint8_t> canvas_;
};

}  // namespace

Tensor ReadGif(std::string_view file, const Reading& reading) {
  const Tensor frames = AllocateImage(Measure(file, reading));
  Animation animation(frames);
  ForEachFrame(file, reading, [&](GifFileType* gif, const GraphicsControlBlock& control) {
    animation.ReadFrame(gif, control);
  });
  return frames;
}

}  // namespace rillflow::image
