// The wire format of protocol buffers, read in place and written without building messages.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace rillflow {

// Thrown for bytes that are no message. The caller turns it into an error that says where.
struct MalformedMessage {};

enum class WireType { kVarint, kFixed64, kBytes, kGroup, kGroupEnd, kFixed32 };

struct WireField {
  bool Is(uint32_t wanted_number, WireType wanted_type = WireType::kBytes) const {
    return number == wanted_number && type == wanted_type;
  }

  uint32_t number;
  WireType type;
  // The value is one or the other.
  uint64_t word;
  std::string_view bytes;
};

class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : next_(bytes.begin()), end_(bytes.end()) {}

  bool done() const { return next_ == end_; }
  std::string_view rest() const { return {next_, end_}; }

  // Returns false at the end.
  [[gnu::always_inline]] bool Next(WireField& field) {
    if (done()) return false;
    const uint64_t tag = Varint();
    field.number = tag >> 3;
    field.type = static_cast<WireType>(tag & 7);
    if (field.number == 0 || tag > UINT32_MAX) throw MalformedMessage();
    if (field.type == WireType::kBytes) [[likely]] {
      field.bytes = Take(Varint());
    } else if (field.type == WireType::kGroup) {
      field.bytes = Group();
    } else {
      field.word = Word(field.type);
    }
    return true;
  }

  // A number without its tag, as packed fields hold them.
  uint64_t Word(WireType type) {
    if (type == WireType::kVarint) return Varint();
    uint64_t word = 0;
    if (type == WireType::kFixed32) {
      std::memcpy(&word, Take(4).data(), 4);
    } else if (type == WireType::kFixed64) {
      std::memcpy(&word, Take(8).data(), 8);
    } else {
      throw MalformedMessage();
    }
    return word;
  }

  [[gnu::always_inline]] uint64_t Varint() {
    if (!done() && static_cast<int8_t>(*next_) >= 0) [[likely]] {
      return *next_++;
    }
    uint64_t word = 0;
    for (int shift = 0; shift < 64 && !done(); shift += 7) {
      const uint8_t byte = *next_++;
      word |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) return word;
    }
    throw MalformedMessage();
  }

 private:
  std::string_view Take(uint64_t count) {
    if (count > end_ - next_) throw MalformedMessage();
    next_ += count;
    return {next_ - count, count};
  }

  // What lies before the end of the group that has just begun.
  [[gnu::noinline]] std::string_view Group() {
    const char* start = next_;
    for (int64_t depth = 1;;) {
      const char* before = next_;
      const auto type = static_cast<WireType>(Varint() & 7);
      if (type == WireType::kBytes) {
        Take(Varint());
      } else if (type != WireType::kGroup && type != WireType::kGroupEnd) {
        Word(type);
      } else if ((depth += type == WireType::kGroup ? 1 : -1) == 0) {
        return {start, before};
      }
    }
  }

  const char* next_;
  const char* end_;
};

// Other formats store numbers as protocol buffers do.
inline void AppendVarint(std::string& bytes, uint64_t number) {
  for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
  bytes += static_cast<char>(number);
}

inline void AppendTag(std::string& bytes, uint32_t number, WireType type) {
  AppendVarint(bytes, uint64_t{number} << 3 | static_cast<int>(type));
}

// The opposite of WireReader::Word.
inline void AppendWord(std::string& bytes, uint64_t word, WireType type) {
  if (type == WireType::kVarint) return AppendVarint(bytes, word);
  bytes.append(reinterpret_cast<const char*>(&word), type == WireType::kFixed32 ? 4 : 8);
}

// Removes a varint from the front of `bytes`. False if there is none.
inline bool TakeVarint(std::string_view& bytes, uint64_t& number) {
  try {
    WireReader reader(bytes);
    number = reader.Varint();
    bytes = reader.rest();
    return true;
  } catch (const MalformedMessage&) {
    return false;
  }
}

}  // namespace rillflow
