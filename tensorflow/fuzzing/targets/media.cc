// An input is a byte of options and a WAV or BMP file.
#include "tensorflow/core/formats/records/checksum.h"
#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/fuzzing/target.h"

namespace rillflow::fuzzing {
namespace {

template <typename... Numbers>
std::string Packed(Numbers... numbers) {
  return StrCat(BytesOf(numbers)...);
}

bool RunWav(std::string_view input) {
  const uint8_t options = TakeOptions(input);
  return Accepts([&] {
    Apply("DecodeWav", {Value(Tensor::String(std::string(input)))},
          {{"desired_channels", options % 4 - 1},
           {"desired_samples", options % 4 ? options / 4 - 1 : -1}});
  });
}

std::vector<std::string> WavSeeds() {
  const Value audio(Tensor::Zeros(DType::kFloat32, {6, 2}));
  const std::string file = *Call("EncodeWav", {audio, Int(8000)}).tensor().data<std::string>();
  std::vector<std::string> seeds = {'\0' + file, '\x23' + file};
  // The extensible format, after a chunk of odd length.
  for (const auto [encoding, bytes] : {std::pair(1, 1), {1, 3}, {3, 4}}) {
    seeds.push_back('\0' + file.substr(0, 12) + "LIST" + Packed(1, int16_t{0}) + "fmt " +
                    Packed(28, uint16_t{0xfffe}, int16_t{1}, 8000, 8000 * bytes, int16_t(bytes),
                           int16_t(8 * bytes), int64_t{0}, encoding) +
                    file.substr(36));
  }
  return seeds;
}

// The other formats are their libraries' to fuzz.
bool RunBmp(std::string_view input) {
  const uint8_t options = TakeOptions(input);
  return Accepts([&] {
    Call("DecodeBmp", {Value(Tensor::String(StrCat("BM", input)))}, {{"channels", options % 5}});
  });
}

std::vector<std::string> BmpSeeds() {
  std::vector<std::string> seeds;
  for (const int bits : {1, 4, 8, 16, 24, 32}) {
    const int height = bits % 3 ? 2 : -2, masked = bits == 32 ? 3 : 0;
    // The four numbers after the header are masks, or else a palette.
    seeds.push_back('\0' + Packed(0, 0, 70, 40, 3, height, int16_t{1}, int16_t(bits), masked) +
                    std::string(20, '\0') + Packed(0xff0000, 0xff00, 0xff, 0) +
                    "twenty-four bytes of dye");
  }
  return seeds;
}

const bool kRegistered = Register("wav", {WavSeeds, RunWav}) && Register("bmp", {BmpSeeds, RunBmp});

}  // namespace
}  // namespace rillflow::fuzzing
