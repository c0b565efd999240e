// Between encoded text and Unicode code points.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rillflow {

inline constexpr int32_t kLastCodePoint = 0x10FFFF;
inline constexpr int32_t kReplacementCharacter = 0xFFFD;
// Stands for bytes that encode nothing.
inline constexpr int32_t kMalformed = -1;

struct Character {
  int32_t code;
  // Of its first byte.
  int64_t offset;
};

// Reads the Unicode forms itself, and other encodings through the C library's iconv.
class Decoder {
 public:
  // Throws if the encoding is unknown.
  explicit Decoder(std::string_view encoding);
  Decoder(const Decoder&) = delete;
  ~Decoder();

  void Append(std::string_view text, std::vector<Character>& characters);

 private:
  enum class Order { kBig, kLittle, kByMark };

  void AppendUnits(std::string_view text, std::vector<Character>& characters) const;
  void AppendConverted(std::string_view text, std::vector<Character>& characters);

  // The bytes in a code unit, or 0 for iconv.
  int unit_ = 0;
  Order order_ = Order::kByMark;
  void* converter_ = nullptr;
};

constexpr bool IsSurrogate(int32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

// Appends a code point in UTF-8, or in big-endian UTF-16 or UTF-32, by the bytes in a code unit.
void AppendEncoded(int32_t code, int unit, std::string& text);

}  // namespace rillflow
