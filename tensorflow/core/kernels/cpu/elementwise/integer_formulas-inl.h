// The formulas of integers and bools. It is included inside a namespace, by the CPU's loops and by
// GPU kernels.

// Unsigned, and wide enough not to be promoted to int, so that arithmetic wraps around.
template <typename T>
auto Wrapping(T x) {
  return static_cast<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(x);
}

// Whether the divisor is -1, by which the CPU refuses to divide the lowest integer.
template <typename T>
bool CheckDivisor(T y) {
  RF_REQUIRE(y != 0, "Integer division by zero");
  return std::is_signed_v<T> && y == T(-1);
}

template <typename T>
T Quotient(T x, T y) {
  return CheckDivisor(y) ? T(-Wrapping(x)) : T(x / y);
}

template <typename T>
T Remainder(T x, T y) {
  return CheckDivisor(y) ? 0 : x % y;
}

// Whether rounding the quotient towards zero rounded it up.
template <typename T>
bool RoundsUp(T x, T y) {
  const T remainder = Remainder(x, y);
  return (remainder != 0) & ((remainder < 0) != (y < 0));
}

template <typename T>
T Power(T base, T exponent) {
  RF_REQUIRE(exponent >= 0,
             "Integers to negative integer powers are not allowed, but the exponent is ",
             int64_t(exponent));
  auto result = Wrapping(T{1});
  for (auto square = Wrapping(base); exponent != 0; exponent >>= 1, square *= square) {
    if (exponent & 1) result *= square;
  }
  return result;
}

template <typename T>
int ShiftDistance(T y) {
  return std::clamp<T>(y, 0, 8 * sizeof(T) - 1);
}

// Those whose bits are the same for signed and unsigned integers.
template <typename T>
struct SignlessFormulas {
  using Element = T;
  RF_SCALAR_FORMULA(kNeg, T, -Wrapping(x))
  RF_SCALAR_FORMULA(kSquare, T, Wrapping(x) * x)
  RF_SCALAR_FORMULA(kRound, T, x)
  RF_SCALAR_FORMULA(kInvert, T, ~x)
  RF_SCALAR_FORMULA(kPopulationCount, uint8_t, std::popcount(x))
  RF_SCALAR_FORMULA(kEqual, bool, x == y)
  RF_SCALAR_FORMULA(kNotEqual, bool, x != y)
  RF_SCALAR_FORMULA(kAdd, T, x + y)
  RF_SCALAR_FORMULA(kSub, T, x - y)
  RF_SCALAR_FORMULA(kMul, T, Wrapping(x) * y)
  RF_SCALAR_FORMULA(kSquaredDifference, T, Wrapping(T(x - y)) * T(x - y))
  RF_SCALAR_FORMULA(kBitwiseAnd, T, (x & y))
  RF_SCALAR_FORMULA(kBitwiseOr, T, x | y)
  RF_SCALAR_FORMULA(kBitwiseXor, T, x ^ y)
};

template <typename T>
struct OrderedFormulas {
  using Element = T;
  RF_SCALAR_FORMULA(kAbs, T, x < 0 ? -Wrapping(x) : Wrapping(x))
  RF_SCALAR_FORMULA(kSign, T, (x > 0) - (x < 0))
  RF_SCALAR_FORMULA(kRelu, T, std::max<T>(x, 0))
  RF_SCALAR_FORMULA(kRelu6, T, std::min<T>(std::max<T>(x, 0), 6))
  RF_SCALAR_FORMULA(kLess, bool, x < y)
  RF_SCALAR_FORMULA(kLessEqual, bool, x <= y)
  RF_SCALAR_FORMULA(kGreater, bool, x > y)
  RF_SCALAR_FORMULA(kGreaterEqual, bool, x >= y)
  RF_SCALAR_FORMULA(kFloorDiv, T, Quotient(x, y) - RoundsUp(x, y))
  RF_SCALAR_FORMULA(kFloorMod, T, Remainder(x, y) + (RoundsUp(x, y) ? y : 0))
  RF_SCALAR_FORMULA(kTruncateDiv, T, Quotient(x, y))
  RF_SCALAR_FORMULA(kTruncateMod, T, Remainder(x, y))
  RF_SCALAR_FORMULA(kPow, T, Power(x, y))
  RF_SCALAR_FORMULA(kMaximum, T, std::max(x, y))
  RF_SCALAR_FORMULA(kMinimum, T, std::min(x, y))
  RF_SCALAR_FORMULA(kLeftShift, T, Wrapping(x) << ShiftDistance(y))
  RF_SCALAR_FORMULA(kRightShift, T, x >> ShiftDistance(y))
  RF_SCALAR_FORMULA(kReluGrad, T, y > 0 ? x : 0)
  RF_SCALAR_FORMULA(kRelu6Grad, T, (y > 0) & (y < 6) ? x : 0)
  RF_SCALAR_FORMULA(kClip, T, std::max(std::min(x, z), y))
};

// As bytes, which vectorize better than bool does.
struct LogicalFormulas {
  using T = uint8_t;
  using Element = T;
  RF_SCALAR_FORMULA(kLogicalNot, T, x == 0)
  RF_SCALAR_FORMULA(kLogicalAnd, T, (x != 0) & (y != 0))
  RF_SCALAR_FORMULA(kLogicalOr, T, (x | y) != 0)
  RF_SCALAR_FORMULA(kEqual, T, (x == 0) == (y == 0))
  RF_SCALAR_FORMULA(kNotEqual, T, (x == 0) != (y == 0))
};
