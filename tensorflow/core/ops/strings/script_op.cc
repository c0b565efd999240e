// The script of a code point, from the tables that RE2 has for patterns such as \p{Greek}.
#include <algorithm>
#include <atomic>

#include "re2/set.h"
#include "tensorflow/core/ops/strings/each_string.h"
#include "tensorflow/core/ops/strings/encodings.h"

namespace rillflow {
namespace {

// In the order of ICU's numbers, which the op returns. A dash is a number with no characters.
constexpr std::string_view kScriptNames =
    "Common Inherited Arabic Armenian Bengali Bopomofo Cherokee Coptic Cyrillic Deseret "
    "Devanagari Ethiopic Georgian Gothic Greek Gujarati Gurmukhi Han Hangul Hebrew Hiragana "
    "Kannada Katakana Khmer Lao Latin Malayalam Mongolian Myanmar Ogham Old_Italic Oriya Runic "
    "Sinhala Syriac Tamil Telugu Thaana Thai Tibetan Canadian_Aboriginal Yi Tagalog Hanunoo Buhid "
    "Tagbanwa Braille Cypriot Limbu Linear_B Osmanya Shavian Tai_Le Ugaritic - Buginese "
    "Glagolitic Kharoshthi Syloti_Nagri New_Tai_Lue Tifinagh Old_Persian Balinese Batak - Brahmi "
    "Cham - - - - Egyptian_Hieroglyphs - - - Pahawh_Hmong Old_Hungarian - Javanese Kayah_Li - - "
    "Lepcha Linear_A Mandaic - Meroitic_Hieroglyphs Nko Old_Turkic Old_Permic Phags_Pa Phoenician "
    "Miao - - - - - - Vai - Cuneiform - - Carian - Tai_Tham Lycian Lydian Ol_Chiki Rejang "
    "Saurashtra SignWriting Sundanese - Meetei_Mayek Imperial_Aramaic Avestan Chakma - Kaithi "
    "Manichaean Inscriptional_Pahlavi Psalter_Pahlavi - Inscriptional_Parthian Samaritan Tai_Viet "
    "- - Bamum Lisu - Old_South_Arabian Bassa_Vah Duployan Elbasan Grantha - - Mende_Kikakui "
    "Meroitic_Cursive Old_North_Arabian Nabataean Palmyrene Khudawadi Warang_Citi - - Mro Nushu "
    "Sharada Sora_Sompeng Takri Tangut - Anatolian_Hieroglyphs Khojki Tirhuta Caucasian_Albanian "
    "Mahajani Ahom Hatran Modi Multani Pau_Cin_Hau Siddham Adlam Bhaiksuki Marchen Newa Osage - - "
    "- Masaram_Gondi Soyombo Zanabazar_Square Dogra Gunjala_Gondi Makasar Medefaidrin "
    "Hanifi_Rohingya Sogdian Old_Sogdian Elymaic Nyiakeng_Puachue_Hmong Nandinagari Wancho "
    "Chorasmian Dives_Akuru Khitan_Small_Script Yezidi Cypro_Minoan Old_Uyghur Tangsa Toto "
    "Vithkuqi Kawi Nag_Mundari - Garay Gurung_Khema Kirat_Rai Ol_Onal Sunuwar Todhri "
    "Tulu_Tigalari ";
constexpr int kUnknownScript = 103;
constexpr int kInvalidScript = -1;

class Scripts {
 public:
  Scripts() : patterns_(RE2::Quiet, RE2::ANCHOR_BOTH), known_(kLastCodePoint + 1) {
    std::string_view rest = kScriptNames;
    for (int number = 0; !rest.empty(); ++number) {
      const std::string_view name = rest.substr(0, rest.find(' '));
      rest.remove_prefix(name.size() + 1);
      // RE2 refuses a script that is newer than its tables.
      if (patterns_.Add(StrCat("\\p{", name, "}"), nullptr) >= 0) numbers_.push_back(number);
    }
    if (!patterns_.Compile()) Throw(Code::kResourceExhausted, "no memory for the scripts' tables");
  }

  int32_t Find(int32_t code) {
    if (code < 0 || code > kLastCodePoint) return kInvalidScript;
    if (IsSurrogate(code)) return kUnknownScript;
    if (const int known = known_[code].load(std::memory_order_relaxed)) return known - 1;
    std::string text;
    AppendEncoded(code, 1, text);
    std::vector<int> matches;
    const int number = patterns_.Match(text, &matches) ? numbers_[matches[0]] : kUnknownScript;
    known_[code].store(number + 1, std::memory_order_relaxed);
    return number;
  }

 private:
  RE2::Set patterns_;
  std::vector<int> numbers_;
  // One more than each code point's script, once it has been asked for.
  std::vector<std::atomic<uint8_t>> known_;
};

void ScriptCpu(KernelContext& context) {
  static Scripts& scripts = *new Scripts;
  ConvertEach<int32_t, int32_t>(context, [](int32_t code) { return scripts.Find(code); });
}

RF_OP_FAMILY(UnicodeScripts) {
  EachStringOp("UnicodeScript(input: int32) -> output: int32", ScriptCpu);
}

}  // namespace
}  // namespace rillflow
