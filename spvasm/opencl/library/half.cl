// Functions on half are computed in float, and the result is rounded to half. For these few that would give
// a wrong answer, so they have versions of their own. T is float here.

bool _half_isnormal(T x) { return isfinite(x) & fabs(x) >= 0x1p-14; }
T _half__fraction(T x) { return min(_fraction(x), 0x1.ffcp-1); }

T _half_nextafter(T x, T y) {
  if (isunordered(x, y)) return NAN;
  if (x == y) return y;
  if (x == 0) return copysign(0x1p-24, y);
  return _from_half(_to_half(x, 0) + (x < y == x > 0 ? 1 : -1));
}

// The product of two halves is exact in float. An inexact sum is rounded to odd, so that rounding it again,
// to half, gives what rounding once would have given.
T _half_fma(T x, T y, T z) {
  T2 sum = _sum(x * y, z);
  return isfinite(sum.x) ? _to_odd(sum) : sum.x;
}
