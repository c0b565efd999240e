#include "tensorflow/core/framework/signature.h"

#include <cctype>
#include <charconv>

namespace rillflow {
namespace {

class Parser {
 public:
  Parser(std::string_view text, Signature& signature)
      : text_(text), rest_(text), signature_(signature) {}

  void Parse() {
    signature_.name = Word();
    Expect("(");
    const std::string_view inputs = rest_;
    // The declared attributes come first, so that inputs can refer to them.
    rest_ = rest_.substr(rest_.find_first_of(";)"));
    if (Take(";")) {
      do signature_.attrs.push_back(AttrDefinition());
      while (Take(","));
    }
    Expect(")");
    const std::string_view outputs = std::exchange(rest_, inputs);
    if (!Take(";") && !Take(")")) Arguments(signature_.inputs, /*infers=*/true);
    rest_ = outputs;
    if (Take("->")) Arguments(signature_.outputs, /*infers=*/false);
    if (!rest_.empty() || signature_.attrs.size() > Signature::kMostAttrs) Fail("the end");
  }

 private:
  [[noreturn]] void Fail(std::string_view wanted) const {
    Throw(Code::kInternal, "expected ", wanted, " at \"", rest_, "\" in the signature ", text_);
  }

  bool Take(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) {
    if (!Take(token)) Fail(token);
  }

  std::string_view Word() {
    Take("");
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" ,;:=*()[]{}"));
    if (word.empty()) Fail("a word");
    rest_.remove_prefix(word.size());
    return word;
  }

  std::string_view Quoted() {
    Expect("'");
    const std::string_view text = rest_.substr(0, rest_.find('\''));
    rest_.remove_prefix(text.size());
    Expect("'");
    return text;
  }

  template <typename T>
  T Number() {
    const std::string_view word = Word();
    T number = 0;
    if (std::from_chars(word.begin(), word.end(), number).ptr != word.end()) Fail("a number");
    return number;
  }

  AttrValue List(AttrKind kind) {
    Expect("[");
    std::vector<AttrValue> items;
    for (; !Take("]"); Take(",")) items.push_back(Literal(kind));
    return AttrValue::List(items);
  }

  AttrValue Literal(AttrKind kind) {
    switch (kind) {
      case AttrKind::kBool:
        return Take("true") || (Expect("false"), false);
      case AttrKind::kInt:
        return Number<int64_t>();
      case AttrKind::kFloat:
        return Number<double>();
      case AttrKind::kString:
        return Quoted();
      case AttrKind::kShape:
        return Take("unknown") ? Shape::UnknownRank() : Shape(List(AttrKind::kInt).as_ints());
      case AttrKind::kType:
        if (DType dtype = DTypeFromName(Word()); dtype != DType::kInvalid) return dtype;
        [[fallthrough]];
      default:
        Fail("a default value");
    }
  }

  AttrKind Kind() {
    const std::string_view word = Word();
    for (int i = 1; i < static_cast<int>(AttrKind::kObject); ++i) {
      if (word == ToString(static_cast<AttrKind>(i))) return static_cast<AttrKind>(i);
    }
    Fail("an attribute kind");
  }

  AttrDef AttrDefinition() {
    AttrDef attr;
    attr.name = Word();
    Expect(":");
    attr.is_list = Take("list(");
    if (Take("{")) {
      attr.kind = AttrKind::kString;
      for (; !Take("}"); Take(",")) attr.allowed_strings.emplace_back(Quoted());
    } else {
      attr.kind = Kind();
    }
    if (attr.is_list) Expect(")");
    if (Take("=")) attr.default_value = attr.is_list ? List(attr.kind) : Literal(attr.kind);
    return attr;
  }

  int AttrIndex(std::string_view name, AttrKind kind, bool is_list, bool infers) {
    int index = signature_.FindAttr(name);
    if (index < 0) {
      if (!infers) Fail(StrCat("a declaration of ", name));
      index = signature_.attrs.size();
      signature_.attrs.push_back({.name = name, .kind = kind, .is_list = is_list});
    }
    AttrDef& attr = signature_.attrs[index];
    if (attr.kind != kind || attr.is_list != is_list) Fail(StrCat(name, " to be of kind ", kind));
    attr.is_inferred |= infers;
    return index;
  }

  void Arguments(std::vector<ArgDef>& arguments, bool infers) {
    do {
      ArgDef& argument = arguments.emplace_back();
      argument.name = Word();
      Expect(":");
      if (Take("*")) {
        argument.length_attr = AttrIndex(Word(), AttrKind::kType, true, infers);
        continue;
      }
      std::string_view type = Word();
      if (Take("*")) {
        argument.length_attr = AttrIndex(type, AttrKind::kInt, false, infers);
        type = Word();
      }
      argument.dtype = DTypeFromName(type);
      if (argument.dtype == DType::kInvalid) {
        argument.type_attr = AttrIndex(type, AttrKind::kType, false, infers);
      }
    } while (Take(","));
  }

  std::string_view text_;
  std::string_view rest_;
  Signature& signature_;
};

}  // namespace

Signature::Signature(std::string_view text) {
  Parser(Intern(text), *this).Parse();
  for (const ArgDef& input : inputs) has_input_lists |= input.is_list();
}

int Signature::FindAttr(std::string_view attr_name) const {
  for (int i = 0; i < attrs.size(); ++i) {
    if (attrs[i].name == attr_name) return i;
  }
  return -1;
}

Dims Signature::InputCounts(const Attrs& given, int total) const {
  Dims counts;
  int64_t left = total;
  int open_attr = -1, open_lists = 0;
  for (const ArgDef& input : inputs) {
    int64_t count = 1;
    if (input.is_list()) {
      const AttrDef& attr = attrs[input.length_attr];
      if (const AttrValue* length = given.Find(attr.name)) {
        count = attr.is_list ? length->as_list().size() : length->as_int();
        RF_REQUIRE(count >= 0 && count <= total, attr.name, " is ", count, " with ", total,
                   " inputs");
      } else {
        RF_REQUIRE(open_lists == 0 || open_attr == input.length_attr, "the attribute ", attr.name,
                   " is needed to tell the input lists apart");
        open_attr = input.length_attr, ++open_lists, count = kUnknownDim;
      }
    }
    counts.push_back(count);
    if (count > 0) left -= count;
  }
  RF_REQUIRE(open_lists ? left >= 0 && left % open_lists == 0 : left == 0, total,
             " inputs do not fit its ", inputs.size(), " arguments");
  for (int64_t& count : counts) {
    if (count == kUnknownDim) count = left / open_lists;
  }
  return counts;
}

}  // namespace rillflow
