// Float functions that are exact, or nearly.
//
// For a driver, those that classify a float read its bits, so that they hold even where an optimizer assumes
// that there are no NaNs. For the reference they compare instead, wherever that can tell: it tracks the range
// that an inexact result may have, and that range is lost once the float is taken as bits.

U _magnitude(T x) { return as_U(x) & (U)-1 >> 1; }
bool signbit(T x) { return _if_literal(x >= SMALLEST | x <= -SMALLEST ? x < 0 : as_S(x) < 0, as_S(x) < 0); }
bool isnan(T x) { return _if_literal(x != x, _magnitude(x) > as_U(INFINITY)); }
bool isinf(T x) { return _if_literal(x == INFINITY | x == -INFINITY, _magnitude(x) == as_U(INFINITY)); }
bool isfinite(T x) { return _if_literal(x < INFINITY & x > -INFINITY, _magnitude(x) < as_U(INFINITY)); }
bool isnormal(T x) { return _magnitude(x) - as_U(SMALLEST) < as_U(INFINITY) - as_U(SMALLEST); }
bool isequal(T x, T y) { return x == y; }
bool isnotequal(T x, T y) { return x != y; }
bool isgreater(T x, T y) { return x > y; }
bool isgreaterequal(T x, T y) { return x >= y; }
bool isless(T x, T y) { return x < y; }
bool islessequal(T x, T y) { return x <= y; }
bool islessgreater(T x, T y) { return x < y || x > y; }
bool isordered(T x, T y) { return !isunordered(x, y); }
bool isunordered(T x, T y) { return isnan(x) | isnan(y); }

T _compared_fabs(T x) { return x >= SMALLEST ? x : x <= -SMALLEST ? -x : x == 0 ? 0.0 : as_T(_magnitude(x)); }
T fabs(T x) { return _if_literal(_compared_fabs(x), as_T(_magnitude(x))); }
// Not the usual merge of two masked words, because of Bug.MERGED_SIGN_BIT.
T copysign(T x, T y) { return _if_literal(signbit(y) ? -fabs(x) : fabs(x), signbit(x) == signbit(y) ? x : -x); }

// Vulkan does not say what its rounding instructions and roots make of an infinity or a NaN.
T rint(T x) { return isfinite(x) ? copysign(_RoundEven(x), x) : x; }
// For doubles this builds on rint, whose instruction steps around Bug.TRUNCATE_DOUBLE.
T floor(T x) { return isfinite(x) ? copysign(BITS == 64 ? rint(x) - (rint(x) > x) : _Floor(x), x) : x; }
T ceil(T x) { return -floor(-x); }
T trunc(T x) { return copysign(floor(fabs(x)), x); }
T round(T x) { return copysign(floor(fabs(x)) + (fabs(x) - floor(fabs(x)) >= 0.5), x); }
T _fraction(T x) { return isinf(x) || x == 0 ? copysign(0.0, x) : min(x - floor(x), as_T(as_U(1.0) - 1)); }
T _signed_fraction(T x) { return copysign(isinf(x) ? 0.0 : x - trunc(x), x); }

// These three keep a NaN in x.
T min(T x, T y) { return y < x ? y : x; }
T max(T x, T y) { return x < y ? y : x; }
T _limit(T x, T bound) { return min(max(x, -bound), bound); }

T fmin(T x, T y) { return isnan(x) | y < x ? y : x; }
T fmax(T x, T y) { return isnan(x) | x < y ? y : x; }
T clamp(T x, T low, T high) { return _undefined_if(low > high, fmin(fmax(x, low), high)); }
T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
T fdim(T x, T y) { return x <= y ? 0.0 : x - y; }
T mad(T x, T y, T z) { return x * y + z; }
T mix(T x, T y, T amount) { return x + (y - x) * amount; }
T step(T edge, T x) { return x < edge ? 0.0 : 1.0; }
T sign(T x) { return isnan(x) ? 0.0 : copysign(x == 0 ? 0.0 : 1.0, x); }
T degrees(T x) { return x * 57.295779513082320877; }
T radians(T x) { return x * 0.017453292519943295769; }

// Vulkan's roots are undefined below zero, and InverseSqrt is undefined at zero too.
T sqrt(T x) { return x < 0 ? NAN : isfinite(x) ? _Sqrt(x) : x; }
T _rsqrt_edge(T x) { return x == 0 ? copysign(INFINITY, x) : x > 0 ? 0.0 : NAN; }
T rsqrt(T x) { return BITS == 64 ? 1 / sqrt(x) : x > 0 & isfinite(x) ? _InverseSqrt(x) : _rsqrt_edge(x); }

T smoothstep(T low, T high, T x) {
  T t = clamp((x - low) / (high - low), 0.0, 1.0);
  return _undefined_if(low >= high, t * t * (3 - 2 * t));
}

T _two_to(int n) { return as_T((U)(n + BIAS) << MANTISSA); }
// For an x near 1. Only the second product can round.
T _scale(T x, int n) { return x * _two_to(n >> 1) * _two_to(n - (n >> 1)); }
bool _ordinary(T x) { return isfinite(x) & x != 0; }

// With _mantissa, what frexp gives.
int _exponent(T x) {
  bool tiny = fabs(x) < SMALLEST;
  int biased = _magnitude(tiny ? x * 0x1p60 : x) >> MANTISSA;
  return _ordinary(x) ? biased - BIAS + 1 - 60 * tiny : 0;
}

T _mantissa(T x) {
  T normal = fabs(x) < SMALLEST ? x * 0x1p60 : x;
  return _ordinary(x) ? as_T(as_U(normal) & ~as_U(INFINITY) | as_U(0.5)) : x;
}

T ldexp(T x, int n) {
  return _scale(_mantissa(x), clamp(_exponent(x) + clamp(n, -9999, 9999), -BIAS - MANTISSA - 3, BIAS + 2));
}

int ilogb(T x) { return _ordinary(x) ? _exponent(x) - 1 : x == 0 ? -2147483647 - 1 : 2147483647; }
T logb(T x) { return _ordinary(x) ? (T)(_exponent(x) - 1) : x == 0 ? -INFINITY : fabs(x); }
T _nan(U code) { return as_T(as_U(NAN) | code & ((U)1 << MANTISSA) - 1); }

// An integer that orders floats, with both zeros at 0.
S _rank(T x) { return signbit(x) ? -(S)_magnitude(x) : as_S(x); }

T nextafter(T x, T y) {
  if (isunordered(x, y)) return NAN;
  S from = _rank(x), to = _rank(y);
  if (from == to) return y;
  if (from == 0) return copysign(as_T((U)1), y);
  return as_T(as_U(x) + (from < to == from > 0 ? 1 : -1));
}

// The remainder of |x| / |y|, and the last bits of the quotient, by long division: every step is exact.
T2 _divide(T x, T y) {
  if (!isfinite(x) | isnan(y) | y == 0) return (T2)(NAN, 0);
  if (fabs(x) < fabs(y)) return (T2)(fabs(x), 0);
  T rest = fabs(_mantissa(x)), divisor = fabs(_mantissa(y));
  int quotient = 0, exponent = _exponent(y);
  for (int steps = _exponent(x) - exponent; steps >= 0; steps--) {
    bool fits = rest >= divisor;
    quotient = 2 * quotient + fits & 127;
    rest = 2 * (fits ? rest - divisor : rest);
  }
  return (T2)(ldexp(rest, exponent - 1), quotient);
}

T2 _divide_to_nearest(T x, T y) {
  T2 down = _divide(x, y);
  T twice = 2 * down.x;
  return twice > fabs(y) | twice == fabs(y) & (int)down.y ? (T2)(down.x - fabs(y), down.y + 1) : down;
}

T fmod(T x, T y) { return copysign(_divide(x, y).x, x); }
T remainder(T x, T y) { return _divide_to_nearest(x, y).x * copysign(1.0, x); }
int _quotient(T x, T y) { return ((int)_divide_to_nearest(x, y).y & 127) * (x < 0 != y < 0 ? -1 : 1); }

// Vulkan's Fma may round twice. Rounding the small terms to odd leaves one rounding (Boldo and Melquiond).
T fma(T x, T y, T z) {
  if (!_ordinary(x) | !_ordinary(y)) return x * y + z;
  if (z == 0) return x * y;
  int exponent = _exponent(x) + _exponent(y), gap = _exponent(z) - exponent;
  if (!isfinite(z) | gap > MANTISSA + 4) return z;
  T2 product = _product(_mantissa(x), _mantissa(y));
  T2 large = _sum(_mantissa(z) * _two_to(max(gap, -2 * MANTISSA - 8)), product.x);
  return ldexp(large.x + _to_odd(_sum(large.y, product.y)), exponent);
}

T hypot(T x, T y) { return _length((T4)(x, y, 0, 0)); }

// Vulkan's own instructions, at whatever precision the device gives them.
T native_cos(T x) { return _Cos((float)x); }
T native_sin(T x) { return _Sin((float)x); }
T native_tan(T x) { return _Tan((float)x); }
T native_exp(T x) { return _Exp((float)x); }
T native_exp2(T x) { return _Exp2((float)x); }
T native_exp10(T x) { return native_exp2(x * 3.3219280948873623479); }
T native_log(T x) { return _log_edges(x, _Log((float)x)); }
T native_log2(T x) { return _log_edges(x, _Log2((float)x)); }
T native_log10(T x) { return native_log2(x) * 0.30102999566398119521; }
T native_powr(T x, T y) { return x > 0 ? _Pow((float)x, (float)y) : native_exp2(y * native_log2(x)); }
T native_divide(T x, T y) { return x / y; }
T native_recip(T x) { return 1 / x; }
T native_rsqrt(T x) { return rsqrt(x); }
T native_sqrt(T x) { return sqrt(x); }
