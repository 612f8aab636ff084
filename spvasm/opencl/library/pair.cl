// A T2 here is the sum of its two lanes, with about twice the precision of T (Dekker, Knuth).
// Vulkan rounds +, - and * correctly, and nothing more is assumed. Operands stay far from overflow.

T2 _sum(T a, T b) {
  T sum = a + b, part = sum - a;
  return (T2)(sum, (a - (sum - part)) + (b - part));
}

// Two lanes of half the bits each, whose products are exact.
T2 _split(T a) {
  T spread = a * (BITS == 64 ? 0x1p27 + 1 : 0x1p12 + 1), high = spread - (spread - a);
  return (T2)(high, a - high);
}

T2 _product(T a, T b) {
  T2 x = _split(a), y = _split(b);
  T product = a * b;
  T error = x.x * y.x - product + x.x * y.y + x.y * y.x + x.y * y.y;
  // Near underflow, a device that flushes subnormals loses some of these terms.
  return (T2)(product, fabs(product) < SMALLEST * _two_to(2 * MANTISSA) ? 0.0 : error);
}

// For |a| >= |b|.
T2 _tidy(T a, T b) {
  T sum = a + b;
  return (T2)(sum, b - (sum - a));
}

// The sum rounded to odd: if it is inexact, whichever of its two neighbours has its last bit set.
T _to_odd(T2 sum) {
  return sum.y == 0 || as_U(sum.x) & 1 ? sum.x : as_T(as_U(sum.x) + (signbit(sum.x) == signbit(sum.y) ? 1 : -1));
}

T2 _one(T a) { return (T2)(a, 0); }

T2 _add(T2 a, T2 b) {
  T2 sum = _sum(a.x, b.x);
  return _tidy(sum.x, sum.y + (a.y + b.y));
}

T2 _multiply(T2 a, T2 b) {
  T2 product = _product(a.x, b.x);
  return _tidy(product.x, product.y + (a.x * b.y + a.y * b.x));
}

// Vulkan's division and roots may be a few ULP off, and the reference would have to carry that doubt through
// every later step. These two use Newton's method instead, from a guess made of the bits, so that every device
// gets the same result. The operand is far from overflow and underflow, or else the result is not used.
T _closer_reciprocal(T x, T r) { return r * (2 - x * r); }
T _closer_inverse_root(T x, T r) { return r * (1.5 - 0.5 * x * r * r); }

T _reciprocal(T x) {
  T r = as_T((U)(BITS == 64 ? 0x7fde623822fc16e6 : 0x7ef311c7) - as_U(x));
  r = _closer_reciprocal(x, _closer_reciprocal(x, _closer_reciprocal(x, r)));
  return BITS == 64 ? _closer_reciprocal(x, r) : r;
}

T _inverse_root(T x) {
  T r = as_T((U)(BITS == 64 ? 0x5fe6eb50c7b537a9 : 0x5f3759df) - (as_U(x) >> 1));
  r = _closer_inverse_root(x, _closer_inverse_root(x, _closer_inverse_root(x, r)));
  return BITS == 64 ? _closer_inverse_root(x, r) : r;
}

T2 _over(T2 a, T2 b) {
  T inverse = _reciprocal(b.x), guess = a.x * inverse;
  T2 back = _product(guess, b.x);
  return _tidy(guess, (a.x - back.x - back.y + a.y - guess * b.y) * inverse);
}

T2 _root(T2 a) {
  T inverse = a.x == 0 ? 0.0 : _inverse_root(a.x), guess = a.x * inverse;
  T2 back = _product(guess, guess);
  return _tidy(guess, (a.x - back.x - back.y + a.y) * 0.5 * inverse);
}

T2 _from_integer(S n) {
  S low = n & ((S)1 << BITS / 2) - 1;
  return _sum(n - low, low);
}
