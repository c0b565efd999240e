#include "tensorflow/c/plugins/op_specifications.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace rillflow::c {
namespace {

// Takes "float", "float32" and "DT_FLOAT". kInvalid if there is none of that name.
DType DTypeNamed(std::string_view word) {
  std::string name(word.starts_with("DT_") ? word.substr(3) : word);
  if (word.starts_with("DT_")) std::ranges::transform(name, name.begin(), ::tolower);
  if (name == "float") return DType::kFloat32;
  if (name == "double") return DType::kFloat64;
  return name == "half" ? DType::kFloat16 : DTypeFromName(name);
}

// Empty if the word is neither a dtype nor a class of them.
DTypeSet DTypesNamed(std::string_view word) {
  if (word == "numbertype") return kNumeric | kQuantized;
  if (word == "realnumbertype") return kReal;
  if (word == "quantizedtype") return kQuantized;
  return DTypeNamed(word) == DType::kInvalid ? DTypeSet() : DTypeNamed(word);
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), rest_(text) {}

  void Require(bool condition, std::string_view wanted) const {
    RF_REQUIRE(condition, "expected ", wanted, " in \"", text_, "\"");
  }

  bool Sees(std::string_view token) {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_[0])))
      rest_.remove_prefix(1);
    return rest_.starts_with(token);
  }

  bool Take(std::string_view token) {
    return Sees(token) && (rest_.remove_prefix(token.size()), true);
  }
  void Expect(std::string_view token) { Require(Take(token), StrCat("'", token, "'")); }
  void ExpectEnd() { Require(Sees("") && rest_.empty(), StrCat("the end before \"", rest_, "\"")); }

  std::string_view Word() {
    Sees("");
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\n,:=>*(){}[]'\""));
    Require(!word.empty(), "a word");
    rest_.remove_prefix(word.size());
    return word;
  }

  // The name before the colon.
  std::string_view Name() {
    const std::string_view name = Word();
    auto is_allowed = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
    Require(
        std::isalpha(static_cast<unsigned char>(name[0])) && std::ranges::all_of(name, is_allowed),
        "a name");
    Expect(":");
    return Intern(name);
  }

  bool SeesQuote() { return Sees("'") || Sees("\""); }

  std::string Quoted() {
    Require(SeesQuote(), "a quoted string");
    std::string text;
    size_t at = 1;
    for (; at < rest_.size() && rest_[at] != rest_[0]; ++at) {
      const bool is_escaped = rest_[at] == '\\' && ++at < rest_.size();
      if (at == rest_.size()) break;
      const size_t control = is_escaped ? std::string_view("nrt").find(rest_[at]) : text.npos;
      text += control == text.npos ? rest_[at] : "\n\r\t"[control];
    }
    Require(at < rest_.size(), "a closing quote");
    rest_.remove_prefix(at + 1);
    return text;
  }

  template <typename T>
  T Number() {
    const std::string_view word = Word();
    T number = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    Require(error == std::errc() && end == word.end(), "a number");
    return number;
  }

  // As "{ dim { size: 2 } dim { size: -1 } }" or "{ unknown_rank: true }".
  Shape ShapeLiteral() {
    Shape shape;
    for (Expect("{"); !Take("}"); Take(",")) {
      if (Take("unknown_rank")) {
        Expect(":");
        if (Literal(AttrKind::kBool).as_bool()) shape = Shape::UnknownRank();
        continue;
      }
      Expect("dim"), Take(":"), Expect("{"), Expect("size"), Expect(":");
      shape.dims().push_back(Number<int64_t>());
      Require(shape.dims().back() >= kUnknownDim && shape.has_rank(), "a size");
      Expect("}");
    }
    return shape;
  }

  AttrValue Literal(AttrKind kind) {
    switch (kind) {
      case AttrKind::kBool:
        return Take("true") || Take("True") || (Take("False") ? false : (Expect("false"), false));
      case AttrKind::kInt:
        return Number<int64_t>();
      case AttrKind::kFloat:
        return Number<double>();
      case AttrKind::kString:
        return Quoted();
      case AttrKind::kShape:
        return ShapeLiteral();
      case AttrKind::kType: {
        const DType dtype = DTypeNamed(Word());
        Require(dtype != DType::kInvalid, "a dtype");
        return dtype;
      }
      default:
        Throw(Code::kUnimplemented, "a ", kind, " attribute cannot have a default, as in \"", text_,
              "\"");
    }
  }

  AttrValue ListLiteral(AttrKind kind) {
    std::vector<AttrValue> items;
    for (Expect("["); !Take("]"); Take(",")) items.push_back(Literal(kind));
    return AttrValue::List(items);
  }

  void Kind(AttrDef& attr) {
    if (Take("{")) {
      attr.kind = SeesQuote() ? AttrKind::kString : AttrKind::kType;
      if (attr.kind == AttrKind::kType) attr.allowed_types = {};
      for (; !Take("}"); Take(",")) {
        if (attr.kind == AttrKind::kString) {
          attr.allowed_strings.push_back(Quoted());
          continue;
        }
        const DTypeSet named = DTypesNamed(Word());
        Require(named.bits, "dtypes that Rillflow has");
        attr.allowed_types = attr.allowed_types | named;
      }
      return;
    }
    const std::string_view word = Word();
    for (int i = 1; i < static_cast<int>(AttrKind::kObject); ++i) {
      if (word == ToString(AttrKind(i))) attr.kind = AttrKind(i);
    }
    if (attr.kind != AttrKind::kNone) return;
    attr.kind = AttrKind::kType;
    attr.allowed_types = DTypesNamed(word);
    Require(word.ends_with("type") && attr.allowed_types.bits, "the kind of an attribute");
  }

 private:
  const std::string_view text_;
  std::string_view rest_;
};

}  // namespace

void DeclareAttr(Signature& signature, std::string_view text, Minimums& minimums) {
  Scanner scanner(text);
  AttrDef attr{.name = scanner.Name()};
  scanner.Require(signature.FindAttr(attr.name) < 0, "a new name");
  RF_REQUIRE(signature.attrs.size() < Signature::kMostAttrs, "an op has at most ",
             Signature::kMostAttrs, " attributes");
  attr.is_list = scanner.Take("list");
  if (attr.is_list) scanner.Expect("(");
  scanner.Kind(attr);
  if (attr.is_list) scanner.Expect(")");
  if (scanner.Take(">=")) {
    scanner.Require(attr.is_list || attr.kind == AttrKind::kInt, "an int or a list before '>='");
    minimums[signature.attrs.size()] = scanner.Number<int64_t>();
  }
  if (scanner.Take("=")) {
    attr.default_value = attr.is_list ? scanner.ListLiteral(attr.kind) : scanner.Literal(attr.kind);
  }
  scanner.ExpectEnd();
  signature.attrs.push_back(std::move(attr));
}

void DeclareArgument(Signature& signature, std::string_view text, bool is_input) {
  Scanner scanner(text);
  ArgDef argument{.name = scanner.Name()};
  if (scanner.Sees("Ref("))
    Throw(Code::kUnimplemented, "references are not supported, as in \"", text, "\"");
  auto refer = [&](std::string_view name, AttrKind kind, bool may_be_list) {
    const int index = signature.FindAttr(name);
    scanner.Require(index >= 0 && signature.attrs[index].kind == kind &&
                        (may_be_list || !signature.attrs[index].is_list),
                    StrCat(name, " to be an attribute of kind ", kind));
    signature.attrs[index].is_inferred |= is_input;
    return index;
  };
  std::string_view type = scanner.Word();
  if (scanner.Take("*")) {
    argument.length_attr = refer(type, AttrKind::kInt, false);
    type = scanner.Word();
  }
  scanner.ExpectEnd();
  argument.dtype = DTypeNamed(type);
  if (argument.dtype == DType::kInvalid) {
    const int index = refer(type, AttrKind::kType, !argument.is_list());
    (signature.attrs[index].is_list ? argument.length_attr : argument.type_attr) = index;
  }
  auto& arguments = is_input ? signature.inputs : signature.outputs;
  scanner.Require(!std::ranges::count(arguments, argument.name, &ArgDef::name), "a new name");
  signature.has_input_lists |= is_input && argument.is_list();
  arguments.push_back(argument);
}

}  // namespace rillflow::c
