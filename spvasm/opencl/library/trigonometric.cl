// Trigonometric functions, accurate over the whole range of T.

// 32 bits of 2 / pi, from a position that counts 64 zeros before the point.
uint _two_over_pi(int position) {
  constant uint bits[] = {
      0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
      0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
      0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
      0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
      0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab};
  int word = position >> 5, shift = position & 31;
  return bits[word] << shift | bits[word + 1] >> 1 >> 31 - shift;
}

U _window(int at) { return BITS == 64 ? (U)_two_over_pi(at) << 32 | _two_over_pi(at + 32) : _two_over_pi(at); }

// |x| as a pair within pi / 4 of zero, and the quarter turns that were taken off (Payne and Hanek).
// The bits of 2 / pi before the window would only add whole turns.
T3 _reduce(T x) {
  if (fabs(x) < 0.785) return (T3)(fabs(x), 0, 0);
  if (!isfinite(x)) return (T3)(NAN, 0, 0);
  U one = (U)1 << MANTISSA, m = as_U(x) & one - 1 | one;
  int at = (int)(_magnitude(x) >> MANTISSA) - BIAS - MANTISSA + 62;
  U second = _window(at + BITS), carried = mul_hi(m, _window(at + 2 * BITS));
  U low = m * second + carried;
  U high = m * _window(at) + mul_hi(m, second) + (low < carried);
  T2 turns = _add(_from_integer(high << 2) * _two_to(-BITS), _from_integer(low >> 1) * _two_to(3 - 2 * BITS));
  return (T3)(_multiply(turns, 0.5 * PI), (uint)(high + ((U)1 << BITS - 3) >> BITS - 2));
}

// The same for pi * |x|.
T3 _reduce_pi(T x) {
  if (!isfinite(x)) return (T3)(NAN, 0, 0);
  T size = fabs(x) < _two_to(MANTISSA + 1) ? fabs(x) : 0.0, quarters = rint(2 * size);
  return (T3)(_multiply(_one(size - 0.5 * quarters), PI), quarters - 4 * floor(0.25 * quarters));
}

// The sine of a reduced angle after more quarter turns. A zero is positive.
T _sine(T3 angle, int more) {
  T r = angle.x, z = r * r, result;
  int quarters = (int)angle.z + more;
  if (quarters & 1) {
    T series = _polynomial(z, 4, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600,
                           -1.0 / 87178291200, 1.0 / 20922789888000, -1.0 / 6402373705728000);
    result = 1 - (0.5 * z - (z * z * series - r * angle.y));
  } else {
    T series = _polynomial(z, 5, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800,
                           1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000);
    result = r + (angle.y + r * z * series);
  }
  return result == 0 ? 0.0 : quarters & 2 ? -result : result;
}

T _tangent(T3 angle) { return _sine(angle, 0) / _sine(angle, 1); }
T _odd(T x, T result) { return signbit(x) ? -result : result; }

T sin(T x) { return _odd(x, _sine(_reduce(x), 0)); }
T cos(T x) { return _sine(_reduce(x), 1); }
T tan(T x) { return _odd(x, _tangent(_reduce(x))); }
T sinpi(T x) { return _odd(x, _sine(_reduce_pi(x), 0)); }
T cospi(T x) { return _sine(_reduce_pi(x), 1); }
T tanpi(T x) { return _odd(x, _tangent(_reduce_pi(x))); }

// The angle of the point (x, |y|).
T2 _angle(T y, T x) {
  if (isunordered(x, y)) return (T2)NAN;
  bool steep = fabs(y) > fabs(x);
  T small = fabs(steep ? x : y), large = fabs(steep ? y : x);
  if (_ordinary(large)) small = ldexp(small, 1 - _exponent(large)), large = 2 * _mantissa(large);
  else small = isinf(small), large = 1;
  // Above tan(pi / 8), measure from the diagonal.
  bool turned = small > 0.41421356 * large;
  T2 ratio = _over(_sum(small, turned ? -large : 0.0), _sum(large, turned ? small : 0.0));
  T z = ratio.x * ratio.x;
  T series = _polynomial(z, 9, -1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17,
                         -1.0 / 19, 1.0 / 21, -1.0 / 23, 1.0 / 25, -1.0 / 27, 1.0 / 29, -1.0 / 31, 1.0 / 33,
                         -1.0 / 35, 1.0 / 37, -1.0 / 39, 1.0 / 41);
  T2 angle = _add((turned ? 0.25 : 0.0) * PI, _tidy(ratio.x, ratio.y + ratio.x * z * series));
  if (steep) angle = _add(0.5 * PI, -angle);
  return signbit(x) ? _add(PI, -angle) : angle;
}

T _other_side(T x) { return fabs(x) <= 1 ? _root(_multiply(_sum(1, -x), _sum(1, x))).x : NAN; }

T atan2(T y, T x) { return copysign(_angle(y, x).x, y); }
T atan(T x) { return atan2(x, 1.0); }
T asin(T x) { return atan2(x, _other_side(x)); }
T acos(T x) { return atan2(_other_side(x), x); }
T atan2pi(T y, T x) { return copysign(_multiply(_angle(y, x), INVERSE_PI).x, y); }
T atanpi(T x) { return atan2pi(x, 1.0); }
T asinpi(T x) { return atan2pi(x, _other_side(x)); }
T acospi(T x) { return atan2pi(_other_side(x), x); }
