// Exponentials, logarithms and trigonometry. It is included inside a namespace, once for each SIMD
// target and by GPU kernels.

template <class D>
struct TranscendentalFormulas {
  using V = hn::Vec<D>;
  static constexpr D d{};

  RF_VECTOR_FORMULA(kExp, Exp(d, x))
  RF_VECTOR_FORMULA(kExpm1, Expm1(d, x))
  RF_VECTOR_FORMULA(kLog, Log(d, x))
  RF_VECTOR_FORMULA(kLog1p, Log1p(d, x))
  RF_VECTOR_FORMULA(kSin, Sin(d, x))
  RF_VECTOR_FORMULA(kCos, Cos(d, x))
  RF_VECTOR_FORMULA(kTan, Tan(d, x))
  RF_VECTOR_FORMULA(kAsin, Asin(d, x))
  RF_VECTOR_FORMULA(kAcos, Acos(d, x))
  RF_VECTOR_FORMULA(kAtan, Atan(d, x))
  RF_VECTOR_FORMULA(kSinh, Sinh(d, x))
  RF_VECTOR_FORMULA(kCosh, Cosh(d, x))
  RF_VECTOR_FORMULA(kAsinh, Asinh(d, x))
  RF_VECTOR_FORMULA(kAcosh, Acosh(d, x))
  RF_VECTOR_FORMULA(kAtanh, Atanh(d, x))
  RF_VECTOR_FORMULA(kErf, Erf(d, x))
  RF_VECTOR_FORMULA(kErfc, Erfc(d, x))
  RF_VECTOR_FORMULA(kAtan2, Atan2(d, x, y))
  RF_VECTOR_FORMULA(kXlogy, hn::IfThenZeroElse(x == hn::Zero(d), Log(d, y) * x))
  RF_VECTOR_FORMULA(kXlog1py, hn::IfThenZeroElse(x == hn::Zero(d), Log1p(d, y) * x))
};
