// Exponentials, logarithms, powers and hyperbolic functions, from Taylor series.

// (p, k) such that exp(x) = (1 + p) * 2^k.
T2 _exp_parts(T2 x) {
  const T bound = (BIAS + MANTISSA + 4) * 0.6932;  // beyond it, the result is zero or infinite
  T high = _limit(x.x, bound), low = fabs(x.x) <= bound ? x.y : 0.0;
  T k = fabs(high) >= 0.7 ? rint(high * LOG2E.x) : 0.0;  // never a NaN, since it is converted to int
  // ln 2 in two parts, the first so short that its product with k is exact.
  T head = BITS == 64 ? 0x1.62e42feep-1 : 0x1.62e4p-1;
  T r = (high - k * head) + (low - k * (LN2.x - head + LN2.y));
  T series = _polynomial(r, 9, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
                         1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800,
                         1.0 / 87178291200, 1.0 / 1307674368000, 1.0 / 20922789888000, 1.0 / 355687428096000);
  return (T2)(r + r * r * series, k);
}

T _exp(T2 x) {
  T2 parts = _exp_parts(x);
  return _scale(1 + parts.x, (int)parts.y);
}

T exp(T x) { return _exp(_one(x)); }
T exp2(T x) { return _exp(_multiply(_one(_limit(x, 9999)), LN2)); }
T exp10(T x) { return _exp(_multiply(_one(_limit(x, 9999)), LN10)); }

T expm1(T x) {
  T2 parts = _exp_parts(_one(x));
  if (parts.y == 0) return copysign(parts.x, x);
  if (fabs(parts.y) > MANTISSA + 2) return _scale(1 + parts.x, (int)parts.y) - 1;
  T power = _two_to((int)parts.y);
  return (power - 1) + power * parts.x;
}

// For a finite x above zero: k ln 2 + 2 atanh((m - 1) / (m + 1)), with m near 1.
T2 _log(T x) {
  T m = _mantissa(x);
  bool low = m < 0.70710678;
  T near = low ? 2 * m : m;
  T2 s = _over(_one(near - 1), _sum(near, 1)), square = _multiply(s, s);
  T z = square.x;
  T series = _polynomial(z, 6, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19,
                         2.0 / 21, 2.0 / 23, 2.0 / 25, 2.0 / 27);
  T2 rest = _multiply(_multiply(s, square), _tidy(TWO_THIRDS.x, TWO_THIRDS.y + z * series));
  return _add(_multiply(_one(_exponent(x) - low), LN2), _add(2 * s, rest));
}

T2 _log_pair(T2 x) { return _add(_log(x.x), _one(x.x < 0x1p100 ? x.y * _reciprocal(x.x) : 0.0)); }
T _log_edges(T x, T result) { return x == 0 ? -INFINITY : x < 0 ? NAN : isfinite(x) ? result : x; }

T log(T x) { return _log_edges(x, _log(x).x); }
T log2(T x) { return _log_edges(x, _multiply(_log(x), LOG2E).x); }
T log10(T x) { return _log_edges(x, _multiply(_log(x), LOG10E).x); }

T log1p(T x) {
  if (fabs(x) < _two_to(-MANTISSA / 2 - 2)) return x - x * x * 0.5;
  return _log_edges(1 + x, _log_pair(_sum(1, x)).x);
}

// |x| to the power y, negated if `negative`. y is no NaN and not zero.
T _power(T x, T2 y, bool negative) {
  T size = fabs(x), result;
  if (_ordinary(x)) result = _exp(_multiply(_log(size), (T2)(_limit(y.x, _two_to(MANTISSA + 12)), y.y)));
  else result = isnan(x) ? x : size == 0 == y.x > 0 ? 0.0 : INFINITY;
  return negative ? -result : result;
}

T pow(T x, T y) {
  if (y == 0 | x == 1) return 1;
  bool whole = trunc(y) == y, odd = whole & trunc(y * 0.5) != y * 0.5;
  if (isnan(y) | x < 0 & isfinite(x) & !whole) return NAN;
  return _power(x, _one(y), odd & signbit(x));
}

T powr(T x, T y) {
  if (x < 0 | isunordered(x, y) | y == 0 & !_ordinary(x) | x == 1 & isinf(y)) return NAN;
  return y == 0 ? 1.0 : _power(x, _one(y), false);
}

T pown(T x, int n) { return n == 0 ? 1.0 : _power(x, _from_integer(n), n & signbit(x)); }

T rootn(T x, int n) {
  if (n == 0 | x < 0 & !(n & 1)) return NAN;
  return _power(x, _over(_one(1), _from_integer(n)), n & signbit(x));
}

T cbrt(T x) { return _power(x, 0.5 * TWO_THIRDS, signbit(x)); }

// Half of exp(|x|), which is finite a little further than exp is.
T _half_exp(T x) { return _exp(_add(_one(min(fabs(x), 9999.0)), -LN2)); }

T sinh(T x) {
  if (fabs(x) < 1) {
    T grown = expm1(fabs(x));
    return copysign(grown - 0.5 * grown * grown / (grown + 1), x);
  }
  T part = _half_exp(x);
  return copysign(part - 0.25 / part, x);
}

T cosh(T x) {
  T part = _half_exp(x);
  return part + 0.25 / part;
}

T tanh(T x) {
  if (isnan(x)) return x;
  T grown = expm1(2 * min(fabs(x), 20.0));
  return copysign(_over(_one(grown), _sum(grown, 2)).x, x);
}

// log(x + sqrt(x * x + offset)), for an x above zero.
T _area(T x, T offset) {
  if (x > 0x1p30) return isinf(x) ? x : _add(_log(x), LN2).x;
  return _log_pair(_add(_one(x), _root(_add(_product(x, x), _one(offset))))).x;
}

bool _linear(T x) { return !(fabs(x) > _two_to(-MANTISSA / 2 - 2)); }
T asinh(T x) { return _linear(x) ? x : copysign(_area(fabs(x), 1), x); }
T acosh(T x) { return x >= 1 ? _area(x, -1) : NAN; }

T atanh(T x) {
  if (_linear(x)) return x;
  T size = fabs(x);
  if (size >= 1) return size == 1 ? x * INFINITY : NAN;
  return copysign(0.5 * _log_pair(_over(_sum(1, size), _sum(1, -size))).x, x);
}
