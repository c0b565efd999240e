// Runs each target without the engine, so that it keeps working between campaigns.
#include <gtest/gtest.h>

#include "tensorflow/fuzzing/target.h"

namespace rillflow::fuzzing {
namespace {

TEST(TargetsTest, AcceptTheirSeeds) {
  EXPECT_EQ(Targets().size(), 7);
  for (const auto& [name, target] : Targets()) {
    for (int i = 0; const std::string& seed : target.seeds()) {
      EXPECT_TRUE(target.run(seed)) << name << " seed " << i;
      ++i;
    }
  }
}

TEST(TargetsTest, SurviveSeedsThatAreCutShort) {
  for (const auto& [name, target] : Targets()) {
    for (const std::string& seed : target.seeds()) {
      for (size_t size = 0; size < seed.size(); size += 1 + seed.size() / 16) {
        EXPECT_NO_THROW(target.run(seed.substr(0, size))) << name;
      }
    }
  }
}

}  // namespace
}  // namespace rillflow::fuzzing
