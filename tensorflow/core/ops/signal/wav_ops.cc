// WAV files: reading PCM of 8 to 32 bits and floats, and writing 16-bit PCM.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

constexpr int kPcm = 1, kFloat = 3, kExtensible = 0xfffe;

template <typename T>
T ReadAt(std::string_view bytes, size_t offset) {
  RF_REQUIRE(offset + sizeof(T) <= bytes.size(), "the WAV file's header is cut short");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

struct Wav {
  explicit Wav(std::string_view file) {
    RF_REQUIRE(file.starts_with("RIFF") && file.size() >= 12 && file.substr(8, 4) == "WAVE",
               "the data is not a WAV file: it does not start with RIFF and WAVE");
    for (size_t at = 12;;) {
      RF_REQUIRE(at + 8 <= file.size(), "the WAV file has no data chunk");
      const std::string_view name = file.substr(at, 4);
      const uint32_t size = ReadAt<uint32_t>(file, at + 4);
      const std::string_view chunk = file.substr(at + 8, size);
      // A program that writes to a pipe cannot go back to fill in the size.
      RF_REQUIRE(chunk.size() == size || size == UINT32_MAX, "the WAV chunk at offset ", at,
                 " claims ", size, " bytes, but only ", chunk.size(), " follow");
      if (name == "fmt ") ReadFormat(chunk);
      if (name == "data") {
        RF_REQUIRE(channels > 0, "the WAV file's data comes before its format");
        data = chunk;
        return;
      }
      at += 8 + size_t{size} + size % 2;
    }
  }

  void ReadFormat(std::string_view chunk) {
    encoding = ReadAt<uint16_t>(chunk, 0);
    if (encoding == kExtensible) encoding = ReadAt<uint16_t>(chunk, 24);
    channels = ReadAt<uint16_t>(chunk, 2);
    rate = ReadAt<int32_t>(chunk, 4);
    const int bits = ReadAt<uint16_t>(chunk, 14);
    width = bits / 8;
    const bool is_pcm = encoding == kPcm && width >= 1 && width <= 4;
    RF_REQUIRE(bits % 8 == 0 && (is_pcm || (encoding == kFloat && width == 4)),
               "a WAV file must hold PCM of 8 to 32 bits or 32-bit floats, but has encoding ",
               encoding, " with ", bits, " bits");
    RF_REQUIRE(channels > 0 && rate > 0 && ReadAt<uint16_t>(chunk, 12) == channels * width,
               "the WAV format is inconsistent: ", channels, " channels of ", bits, " bits at ",
               rate, " Hz, in frames of ", ReadAt<uint16_t>(chunk, 12), " bytes");
  }

  int64_t frames() const { return data.size() / (channels * width); }

  float Sample(int64_t index) const {
    if (encoding == kFloat) return ReadAt<float>(data, index * width);
    uint32_t bits = 0;
    for (int i = 0; i < width; ++i)
      bits = bits >> 8 | uint32_t{static_cast<uint8_t>(data[index * width + i])} << 24;
    // Only 8-bit samples are unsigned.
    return static_cast<int32_t>(width == 1 ? bits ^ 1u << 31 : bits) * 0x1p-31f;
  }

  int encoding = 0, channels = 0, rate = 0, width = 0;
  std::string_view data;
};

void DecodeShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "contents");
  Shape shape;
  for (const char* name : {"desired_samples", "desired_channels"}) {
    shape.dims().push_back(context.attr(name).as_int());
    RF_REQUIRE(shape.dim(-1) >= -1, name, " must be -1 or a count, but is ", shape.dim(-1));
  }
  context.set_output_shape(0, shape);
  context.set_output_shape(1, {});
}

// Missing samples are zero, and missing channels repeat the last.
void DecodeCpu(KernelContext& context) {
  const Wav wav(*context.input(0).data<std::string>());
  const Shape& wanted = context.output_shape(0);
  const int64_t frames = wanted[0] < 0 ? wav.frames() : wanted[0];
  const int64_t channels = wanted[1] < 0 ? wav.channels : wanted[1];
  float* audio = context.AllocateOutput(0, {frames, channels}).mutable_data<float>();
  for (int64_t frame = 0; channels > 0 && frame < frames; ++frame) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      const int64_t index = frame * wav.channels + std::min<int64_t>(channel, wav.channels - 1);
      *audio++ = frame < wav.frames() ? wav.Sample(index) : 0;
    }
  }
  *context.output(1).mutable_data<int32_t>() = wav.rate;
}

void EncodeCpu(KernelContext& context) {
  const Tensor& audio = context.input(0);
  const int64_t channels = audio.dim(1), rate = context.input(1).IntAt(0), size = 2 * audio.size();
  RF_REQUIRE(channels > 0 && channels <= INT16_MAX && rate > 0 && size <= UINT32_MAX - 44 &&
                 2 * channels * rate <= UINT32_MAX,
             "a WAV file cannot hold audio of shape ", audio.shape(), " at ", rate, " Hz");
  std::string& file = *context.output().mutable_data<std::string>();
  const auto put = [&]<typename T>(T value) {
    file.append(reinterpret_cast<const char*>(&value), sizeof(T));
  };
  file = "RIFF";
  put(uint32_t(size + 36));
  file += "WAVEfmt ";
  put(uint32_t{16}), put(uint16_t{kPcm}), put(uint16_t(channels));
  put(uint32_t(rate)), put(uint32_t(2 * channels * rate));
  put(uint16_t(2 * channels)), put(uint16_t{16});
  file += "data";
  put(uint32_t(size));
  for (float sample : std::span(audio.data<float>(), audio.size())) {
    const float level = std::clamp(std::round(sample * 32768), -32768.0f, 32767.0f);
    put(static_cast<int16_t>(std::isnan(level) ? 0 : level));
  }
}

RF_OP_FAMILY(Wav) {
  Op("DecodeWav(contents: string; desired_channels: int = -1, desired_samples: int = -1)"
     " -> audio: float32, sample_rate: int32")
      .Shape(DecodeShape)
      .Cpu(DecodeCpu)
      .NoGrad();
  Op("EncodeWav(audio: float32, sample_rate: int32) -> contents: string")
      .Shape([](ShapeContext& context) {
        WithRank(context.shape(0), 2, "audio");
        WithRank(context.shape(1), 0, "sample_rate");
        ScalarOutputs(context);
      })
      .Cpu(EncodeCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
