// The error and gamma functions.

// For |x| below 1/2.
T _erf_series(T x) {
  T z = x * x;
  return x * 1.1283791670955125739 *
         _polynomial(z, 7, 1.0, -1.0 / 3, 1.0 / 10, -1.0 / 42, 1.0 / 216, -1.0 / 1320, 1.0 / 9360, -1.0 / 75600,
                     1.0 / 685440, -1.0 / 6894720, 1.0 / 76204800, -1.0 / 918086400, 1.0 / 11975040000);
}

// erfc of |x| from 1/2 up: the trapezoidal rule with a step of 1/2 and its pole term (Chiarella and Reichel).
T _erfc_sum(T x) {
  T size = min(fabs(x), 30.0);
  T2 square = _product(size, size);
  T sum = 0;
  for (int n = BITS == 64 ? 13 : 9; n > 0; n--) sum += exp(-0.25 * n * n) / (0.25 * n * n + square.x);
  T pole = size < 2 * PI.x ? 2 / expm1(4 * PI.x * size) : 0.0;
  return (size * sum + 0.5 / size) * INVERSE_PI.x * _exp(-square) - pole;
}

T erf(T x) { return fabs(x) < 0.5 ? _erf_series(x) : copysign(1 - _erfc_sum(x), x); }

T erfc(T x) {
  if (fabs(x) < 0.5) return 1 - _erf_series(x);
  T tail = _erfc_sum(x);
  return x < 0 ? 2 - tail : tail;
}

// log |gamma(x)| away from the poles: Stirling's series from 12 up, the recurrence below, reflection below zero.
T2 _log_gamma(T x) {
  T size = fabs(x);
  if (size > _two_to(MANTISSA + 8)) return _one(size * (log(size) - 1));
  T2 z = _sum(size, 1), product = _one(1);
  while (z.x < 12) product = _multiply(product, z), z = _add(z, _one(1));
  T inverse = _reciprocal(z.x), square = inverse * inverse;
  T series = inverse * _polynomial(square, 4, 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188,
                                   -691.0 / 360360, 1.0 / 156, -3617.0 / 122400);
  T2 stirling = _add(_add(_multiply(_add(z, _one(-0.5)), _log_pair(z)), -z), _add(LOG_ROOT_2PI, _one(series)));
  T2 factorial = _add(stirling, -_log_pair(product));
  T2 divisor = _log(x < 0 ? fabs(sinpi(x)) : x);
  return _add(x < 0 ? _add(LOG_PI, -factorial) : factorial, -divisor);
}

bool _pole(T x) { return x <= 0 & trunc(x) == x; }
int _gamma_sign(T x) { return _pole(x) | isnan(x) ? 0 : x < 0 & trunc(0.5 * floor(x)) != 0.5 * floor(x) ? -1 : 1; }

T lgamma(T x) {
  if (_pole(x) | !isfinite(x)) return isnan(x) ? x : INFINITY;
  return x == 1 | x == 2 ? 0.0 : _log_gamma(x).x;
}

T tgamma(T x) {
  if (_pole(x) | !isfinite(x)) return x == 0 ? copysign(INFINITY, x) : x > 0 ? x : NAN;
  return _gamma_sign(x) * _exp(_log_gamma(x));
}
