// Lower and upper case, by ASCII's rules or by Unicode's full mappings for no particular language.
#include "tensorflow/core/ops/strings/each_string.h"
#include "tensorflow/core/ops/strings/encodings.h"
#include "utf8proc.h"

namespace rillflow {
namespace {

using Characters = std::vector<Character>;

bool HasCase(int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

// Marks, modifiers and the punctuation that may stand inside a word.
bool IsIgnoredByCase(int32_t code) {
  switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_SK:
      return true;
    default:
      return std::u32string_view(U"'.:\u00B7\u0387\u2018\u2019\u2024\u2027").find(code) !=
             std::u32string_view::npos;
  }
}

bool HasCasedNeighbour(const Characters& text, int64_t at, int step) {
  for (at += step; at >= 0 && at < text.size(); at += step) {
    if (!IsIgnoredByCase(text[at].code)) return HasCase(text[at].code);
  }
  return false;
}

void AppendLower(const Characters& text, int64_t at, std::string& result) {
  const int32_t code = text[at].code;
  if (code == U'\u0130') {
    result += "i\u0307";
  } else if (code == U'\u03A3' && HasCasedNeighbour(text, at, -1) &&
             !HasCasedNeighbour(text, at, 1)) {
    result += "\u03C2";  // Sigma at the end of a word.
  } else {
    AppendEncoded(utf8proc_tolower(code), 1, result);
  }
}

// A letter whose capital is several letters, such as a ligature, also folds to several.
void AppendUpper(const Characters& text, int64_t at, std::string& result) {
  int32_t parts[4];
  const int32_t code = text[at].code;
  int count = 0, boundary = 0;
  if (utf8proc_category(code) != UTF8PROC_CATEGORY_LU) {
    count = utf8proc_decompose_char(code, parts, 4, UTF8PROC_CASEFOLD, &boundary);
  }
  if (count < 2 || count > 4) return AppendEncoded(utf8proc_toupper(code), 1, result);
  for (int i = 0; i < count; ++i) AppendEncoded(utf8proc_toupper(parts[i]), 1, result);
}

// Changes the 26 letters from `first` on, and returns whether the text is all ASCII.
bool ChangeAscii(std::string_view text, char first, std::string& result) {
  result.assign(text);
  char* next = result.data();
  uint8_t bits = 0;
  for (const char letter : text) {
    bits |= letter;
    *next++ = letter ^ (static_cast<uint8_t>(letter - first) < 26) * ('a' ^ 'A');
  }
  return bits < 0x80;
}

using AppendChanged = void (*)(const Characters&, int64_t, std::string&);

void ChangeUnicode(const std::string& text, AppendChanged append, std::string& result) {
  Characters characters;
  Decoder("UTF-8").Append(text, characters);
  for (Character& character : characters) {
    if (character.code == kMalformed) character.code = kReplacementCharacter;
  }
  result.clear();
  for (size_t i = 0; i < characters.size(); ++i) append(characters, i, result);
}

Kernel ChangeCase(char first, AppendChanged append) {
  return [=](KernelContext& context) {
    const std::string& encoding = context.attr("encoding").as_string();
    RF_REQUIRE(encoding.empty() || encoding == "utf-8",
               "the encoding must be 'utf-8' or empty, but is ", Quoted(encoding));
    const std::string* texts = context.input(0).data<std::string>();
    std::string* results = context.output().mutable_data<std::string>();
    ParallelFor(context.input(0).size(), kStringGrain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        if (ChangeAscii(texts[i], first, results[i]) || encoding.empty()) continue;
        ChangeUnicode(texts[i], append, results[i]);
      }
    });
  };
}

RF_OP_FAMILY(LetterCase) {
  EachStringOp("StringLower(input: string; encoding: string = '') -> output: string",
               ChangeCase('A', AppendLower));
  EachStringOp("StringUpper(input: string; encoding: string = '') -> output: string",
               ChangeCase('a', AppendUpper));
}

}  // namespace
}  // namespace rillflow
