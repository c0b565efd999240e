// Reading the text in which plugins declare attributes, inputs and outputs.
#pragma once

#include <map>

#include "tensorflow/core/framework/signature.h"

namespace rillflow::c {

// For ints and lists: the least value or length, by the attribute's index.
using Minimums = std::map<int, int64_t>;

// These add to the signature, or throw. Arguments can refer only to attributes that it has.
void DeclareAttr(Signature& signature, std::string_view text, Minimums& minimums);
void DeclareArgument(Signature& signature, std::string_view text, bool is_input);

}  // namespace rillflow::c
