#include "tensorflow/core/platform/small_vector.h"

#include <gtest/gtest.h>

#include <string>

#include "tensorflow/core/platform/str_cat.h"

namespace rillflow {
namespace {

TEST(SmallVector, KeepsItsElementsInlineAndSpilled) {
  SmallVector<std::string, 2> words = {"b"};
  SmallVector<std::string, 2> moved_inline = std::move(words);
  moved_inline.insert(0, "a");
  moved_inline.push_back(moved_inline[0]);
  words = moved_inline;
  SmallVector<std::string, 2> moved_spilled = std::move(moved_inline);
  EXPECT_TRUE(words == moved_spilled);
  moved_spilled.erase(1);
  moved_spilled.resize(3, "z");
  EXPECT_EQ(StrJoin(words), "a, b, a");
  EXPECT_EQ(StrJoin(moved_spilled), "a, a, z");
}

}  // namespace
}  // namespace rillflow
