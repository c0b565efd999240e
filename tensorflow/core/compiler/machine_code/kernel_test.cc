#include "tensorflow/core/compiler/machine_code/kernel.h"

#include <bit>
#include <cmath>
#include <random>

#include "gtest/gtest.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"

namespace rillflow::machine_code {
namespace {

using enum DType;

class KernelTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!IsAvailable()) GTEST_SKIP() << "there is no machine code for " << CurrentSimdTarget();
  }

  // Special numbers, moderate ones, and any bits at all.
  std::vector<float> Numbers(int count) {
    constexpr float kSpecial[] = {0,    -0.0f, 1,     -1,       6,         0.5,
                                  88.5, -100,  1e-40, INFINITY, -INFINITY, NAN};
    std::vector<float> numbers(count);
    for (float& number : numbers) {
      const uint32_t bits = random_();
      number = bits % 3 == 0   ? kSpecial[random_() % std::size(kSpecial)]
               : bits % 3 == 1 ? std::normal_distribution<float>(0, 4)(random_)
                               : std::bit_cast<float>(bits);
    }
    return numbers;
  }

  static bool Same(float a, float b) {
    return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b) || (a != a && b != b);
  }

  static Cursor At(void* data, int64_t step = 0) { return {static_cast<char*>(data), step}; }

  std::mt19937 random_{1};
};

TEST_F(KernelTest, EachFormulaGivesTheBitsOfItsLoop) {
  constexpr int kCount = 20003;
  std::vector<float> x = Numbers(kCount), y = Numbers(kCount), z = Numbers(kCount);
  int tested = 0;
  for (DType dtype : {kFloat32, kInt32}) {
    for (int number = 0; number < kNumFormulas; ++number) {
      const Formula formula = Formula(number);
      const Operation operation{formula, dtype};
      if (formula == Formula::kSelect || formula == Formula::kPow || !CanApply(operation)) continue;
      KernelBuilder builder;
      const int values[] = {builder.Load(0, dtype), builder.Load(1, dtype), builder.Load(2, dtype)};
      builder.Store(3, IsTest(formula) ? kBool : dtype, builder.Apply(operation, values));
      std::vector<float> got(kCount + 1), want(kCount + 1);
      Cursor cursors[] = {At(x.data()), At(y.data()), At(z.data()), At(got.data())};
      builder.Build()->Run(cursors, 1, kCount);
      const void* inputs[] = {x.data(), y.data(), z.data()};
      FormulaLoop(formula, dtype)(inputs, want.data(), kCount, 0);
      for (int i = 0; i <= kCount; ++i) {
        ASSERT_TRUE(Same(got[i], want[i])) << "formula " << number << ", element " << i;
      }
      ++tested;
    }
  }
  EXPECT_GT(tested, 70);
}

TEST_F(KernelTest, RandomProgramsSurviveSpillsTailsAndEveryPace) {
  using enum Formula;
  constexpr Formula kFormulas[] = {kAdd, kSub, kMul, kTanh, kSigmoid, kMaximum, kTanhGrad, kGelu};
  constexpr int kRows = 3;
  for (int round = 0; round < 300; ++round) {
    const int count = 1 + round % 75, size = kRows * count, num_inputs = 1 + random_() % 20;
    KernelBuilder builder;
    std::vector<std::vector<float>> memory, wanted;
    std::vector<int> values;
    std::vector<Cursor> cursors;
    for (int input = 0; input < num_inputs; ++input) {
      const int period[] = {size, count, 1}, step[] = {0, 1, count};
      const int pace = std::min<int>(random_() % 5, 2);
      std::vector<float>& numbers = memory.emplace_back(size / period[pace]);
      for (float& number : numbers) number = std::normal_distribution<float>()(random_);
      std::vector<float>& spread = wanted.emplace_back();
      for (int i = 0; i < size; ++i) spread.push_back(numbers[i / period[pace]]);
      values.push_back(builder.Load(input, kFloat32, Pace(pace)));
      cursors.push_back(At(numbers.data(), step[pace] * sizeof(float)));
    }
    std::vector<int> stored;
    for (int left = 1 + random_() % 60; left > 0; --left) {
      const Formula formula = kFormulas[random_() % std::size(kFormulas)];
      const int a = random_() % values.size(), b = random_() % values.size();
      const void* inputs[] = {wanted[a].data(), wanted[b].data()};
      FormulaLoop(formula, kFloat32)(inputs, wanted.emplace_back(size).data(), size, 0);
      values.push_back(builder.Apply({formula, kFloat32}, std::vector{values[a], values[b]}));
      if (left > 1 && random_() % 4 != 0) continue;
      builder.Store(cursors.size(), kFloat32, values.back());
      cursors.push_back(At(memory.emplace_back(size).data(), count * sizeof(float)));
      stored.push_back(values.size() - 1);
    }
    ASSERT_EQ(builder.Build()->Run(cursors.data(), kRows, count), 0);
    for (int i = 0; i < stored.size(); ++i) {
      ASSERT_TRUE(std::ranges::equal(memory[num_inputs + i], wanted[stored[i]], Same)) << round;
    }
  }
}

TEST_F(KernelTest, RowsAreTheTurnsOfALoop) {
  KernelBuilder builder;
  const int x = builder.Load(0, kInt32), limit = builder.Load(1, kInt32, Pace::kFixed);
  builder.Store(0, kInt32, builder.Apply({Formula::kAdd, kInt32}, std::vector{x, x}));
  builder.StopUnless(builder.Apply({Formula::kLess, kInt32}, std::vector{x, limit}));
  int32_t state[] = {1, 3, 1, 1, 1, 1, 1, 1, 7}, thousand = 1000;
  Cursor cursors[] = {At(state), At(&thousand)};
  EXPECT_EQ(builder.Build()->Run(cursors, 100, kLanes), 91);
  EXPECT_EQ(std::vector(state, state + 3), (std::vector{512, 1536, 512}));
  EXPECT_EQ(state[kLanes], 7);
}

TEST_F(KernelTest, EqualKernelsShareCodeUntilTheLastGoes) {
  KernelBuilder builder;
  builder.Store(1, kBool, builder.Load(0, kBool));
  std::shared_ptr<const Kernel> kernel = builder.Build();
  EXPECT_EQ(builder.Build(), kernel);
  const std::weak_ptr<const Kernel> watcher = kernel;
  kernel.reset();
  EXPECT_TRUE(watcher.expired());
}

}  // namespace
}  // namespace rillflow::machine_code
