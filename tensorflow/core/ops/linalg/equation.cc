#include "tensorflow/core/ops/linalg/equation.h"

#include <algorithm>

#include "tensorflow/core/platform/errors.h"

namespace rillflow {
namespace {

Subscripts Parse(std::string_view text, std::string_view equation) {
  Subscripts subscripts;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (text.substr(i).starts_with("...") && !subscripts.has_ellipsis()) {
      i += 2;
    } else {
      RF_REQUIRE((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'),
                 "subscripts must be letters and at most one ellipsis, but the equation is '",
                 equation, "'");
    }
    subscripts.text += letter;
  }
  RF_REQUIRE(subscripts.text.size() <= kMaxRank, "a tensor has at most ", kMaxRank,
             " axes, but the equation is '", equation, "'");
  return subscripts;
}

}  // namespace

int Subscripts::AxisOf(char letter) const {
  const size_t position = text.find(letter);
  return position > text.find(kEllipsis) ? position - text.size() : position;
}

Shape Subscripts::EllipsisShape(const Shape& shape) const {
  if (!has_ellipsis()) return {};
  if (!shape.has_rank()) return shape;
  const int begin = text.find(kEllipsis);
  return shape.Slice(begin, begin + shape.rank() - num_letters());
}

Dims Subscripts::Labels(int rank) const {
  Dims labels;
  for (char letter : text) {
    if (letter != kEllipsis) {
      labels.push_back(letter);
    } else {
      for (int label = num_letters() - rank; label < 0; ++label) labels.push_back(label);
    }
  }
  return labels;
}

std::string ToString(const Subscripts& subscripts) {
  std::string text = subscripts.text;
  return subscripts.has_ellipsis() ? text.insert(text.find(Subscripts::kEllipsis), "..") : text;
}

Equation::Equation(std::string_view text, int num_inputs) {
  const size_t arrow = text.find("->");
  RF_REQUIRE(arrow != text.npos, "the equation must have '->', but is '", text, "'");
  for (size_t begin = 0, end; begin <= arrow; begin = end + 1) {
    end = std::min(text.find(',', begin), arrow);
    inputs.push_back(Parse(text.substr(begin, end - begin), text));
  }
  RF_REQUIRE(inputs.size() <= 2 && inputs.size() == num_inputs,
             "there must be one or two inputs, each with its subscripts, but there are ",
             num_inputs, " for '", text, "'");
  output = Parse(text.substr(arrow + 2), text);
  for (char letter : output.text) {
    RF_REQUIRE(
        letter == Subscripts::kEllipsis || inputs[0].has(letter) || inputs.back().has(letter),
        "the output's subscript ", letter, " is in no input of '", text, "'");
  }
}

Shape Equation::OutputShape(std::span<const Shape> shapes) const {
  Dims sizes('z' + 1, kUnknownDim);
  Shape broadcast;
  for (int i = 0; i < inputs.size(); ++i) {
    const Subscripts& input = inputs[i];
    const Shape& shape = shapes[i];
    RF_REQUIRE(!shape.has_rank() || shape.rank() == input.num_letters() ||
                   (input.has_ellipsis() && shape.rank() > input.num_letters()),
               "input ", i, " has shape ", shape, ", which does not fit its subscripts '", input,
               "'");
    broadcast = BroadcastShapes(broadcast, input.EllipsisShape(shape));
    const Dims labels = input.Labels(shape.rank());
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (labels[axis] < 0 || shape[axis] < 0) continue;
      int64_t& size = sizes[labels[axis]];
      RF_REQUIRE(Compatible(size, shape[axis]), "subscript ", static_cast<char>(labels[axis]),
                 " has size ", size, " and also size ", shape[axis], " (shapes ", StrJoin(shapes),
                 ", subscripts ", StrJoin(inputs), ")");
      size = shape[axis];
    }
  }
  RF_REQUIRE(output.has_ellipsis() || broadcast.rank() <= 0, "the inputs' ellipsis stands for ",
             broadcast, ", but the output's subscripts '", output, "' have none");
  Shape result;
  for (char letter : output.text) {
    result =
        Concatenate(result, letter == Subscripts::kEllipsis ? broadcast : Shape{sizes[letter]});
  }
  return result;
}

}  // namespace rillflow
