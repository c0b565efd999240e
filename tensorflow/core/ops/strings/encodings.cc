#include "tensorflow/core/ops/strings/encodings.h"

#include <iconv.h>

#include <cerrno>

#include "tensorflow/core/ops/strings/each_string.h"
#include "utf8proc.h"

namespace rillflow {
namespace {

// Only the letters and digits of an encoding's name count.
std::string Simplified(std::string_view name) {
  std::string simple;
  for (char letter : name) {
    if (letter >= 'a' && letter <= 'z') letter -= 'a' - 'A';
    if ((letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9')) simple += letter;
  }
  return simple;
}

// Each longest start of a well-formed sequence is one error, as the Unicode standard advises.
void AppendUtf8(std::string_view text, std::vector<Character>& characters) {
  for (size_t at = 0; at < text.size();) {
    const int64_t start = at;
    const uint8_t lead = text[at++];
    int32_t code = lead;
    if (lead >= 0x80) {
      int missing = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
      uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
      uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
      code &= 0x3F >> missing;
      for (; lead >= 0xC2 && lead <= 0xF4 && missing > 0 && at < text.size(); --missing, ++at) {
        const uint8_t next = text[at];
        if (next < low || next > high) break;
        code = code << 6 | (next & 0x3F);
        low = 0x80;
        high = 0xBF;
      }
      if (missing > 0) code = kMalformed;
    }
    characters.push_back({code, start});
  }
}

void AppendBigEndian(uint32_t value, int bytes, std::string& text) {
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
}

}  // namespace

Decoder::Decoder(std::string_view encoding) {
  const std::string simple = Simplified(encoding);
  std::string_view form = simple;
  if (form.ends_with("BE") || form.ends_with("LE")) {
    order_ = form.ends_with("BE") ? Order::kBig : Order::kLittle;
    form.remove_suffix(2);
  }
  unit_ = simple == "UTF8" ? 1 : form == "UTF16" ? 2 : form == "UTF32" ? 4 : 0;
  if (unit_ > 0) return;
  // iconv reads options after a slash, and takes an empty name for the locale's encoding.
  if (!simple.empty() && encoding.find('/') == encoding.npos) {
    std::string dashed(encoding);
    for (char& letter : dashed) letter = letter == ' ' || letter == '_' ? '-' : letter;
    for (const std::string& name : {std::string(encoding), dashed, simple}) {
      converter_ = iconv_open("UTF-32LE", name.c_str());
      if (converter_ != reinterpret_cast<iconv_t>(-1)) return;
    }
  }
  Throw(Code::kInvalidArgument, "there is no converter for the input encoding ", Quoted(encoding));
}

Decoder::~Decoder() {
  if (converter_) iconv_close(converter_);
}

void Decoder::Append(std::string_view text, std::vector<Character>& characters) {
  if (unit_ == 0) return AppendConverted(text, characters);
  unit_ == 1 ? AppendUtf8(text, characters) : AppendUnits(text, characters);
}

void Decoder::AppendUnits(std::string_view text, std::vector<Character>& characters) const {
  bool is_little = order_ == Order::kLittle;
  auto unit_at = [&](size_t at) -> int64_t {
    if (at + unit_ > text.size()) return kMalformed;
    int64_t value = 0;
    for (int i = 0; i < unit_; ++i) {
      value = value << 8 | static_cast<uint8_t>(text[at + (is_little ? unit_ - 1 - i : i)]);
    }
    return value;
  };
  size_t at = 0;
  if (order_ == Order::kByMark) {
    is_little = text.starts_with("\xFF\xFE");
    if (unit_at(0) == 0xFEFF) at = unit_;
  }
  // A byte-order mark counts as part of the first character.
  for (int64_t start = 0; at < text.size(); start = at) {
    int64_t code = unit_at(at);
    at += unit_;
    if (const int64_t low = unit_at(at); unit_ == 2 && code >> 10 == 0x36 && low >> 10 == 0x37) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
      at += unit_;
    }
    const bool is_valid = code <= kLastCodePoint && !IsSurrogate(code);
    characters.push_back({is_valid ? static_cast<int32_t>(code) : kMalformed, start});
  }
}

// iconv gets one more byte at a time until it gives something, so that the offsets are known.
void Decoder::AppendConverted(std::string_view text, std::vector<Character>& characters) {
  int64_t start = 0;
  auto convert = [&](char** from, size_t* size) {
    int32_t codes[8];
    char* to = reinterpret_cast<char*>(codes);
    size_t room = sizeof codes;
    const int error = iconv(converter_, from, size, &to, &room) == size_t(-1) ? errno : 0;
    for (size_t i = 0; i < (sizeof codes - room) / 4; ++i) characters.push_back({codes[i], start});
    return error;
  };
  for (size_t at = 0, offered = 1; at < text.size();) {
    char* from = const_cast<char*>(text.data()) + at;
    size_t left = offered;
    const size_t before = characters.size();
    const int error = convert(&from, &left);
    if (error == EINVAL && left == offered && at + offered < text.size()) {
      ++offered;
      continue;
    }
    if (left == offered) {
      characters.push_back({kMalformed, start});
      left = error == EINVAL ? 0 : offered - 1;
    }
    at += offered - left;
    offered = 1;
    if (characters.size() > before) start = at;
  }
  // Gives what was held back for a combining mark, and resets the shift state.
  convert(nullptr, nullptr);
}

void AppendEncoded(int32_t code, int unit, std::string& text) {
  if (IsSurrogate(code)) code = kReplacementCharacter;
  if (unit == 1) {
    uint8_t bytes[4];
    text.append(reinterpret_cast<char*>(bytes), utf8proc_encode_char(code, bytes));
  } else if (unit == 2 && code > 0xFFFF) {
    AppendBigEndian(0xD800 + ((code - 0x10000) >> 10), 2, text);
    AppendBigEndian(0xDC00 + (code & 0x3FF), 2, text);
  } else {
    AppendBigEndian(code, unit, text);
  }
}

}  // namespace rillflow
