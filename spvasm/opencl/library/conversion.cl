// Conversions that saturate or round. A mode is 0 to 3 for rte, rtz, rtp and rtn.

// Converting a float that is out of range is undefined even if the result is discarded, so this converts 0 instead.
R _saturate(T x) { return _or_bound(x, (R)(x > (T)R_MIN & x < (T)R_MAX ? x : 0.0)); }
R _or_bound(T x, R within) { return x <= (T)R_MIN ? R_MIN : x >= (T)R_MAX ? R_MAX : within; }

// For a T with more bits than the float R has: round to nearest, and step back if that went the wrong way.
R _round(T x, int mode) {
  R nearest = x;
  bool beyond = !REAL && nearest >= (R)T_MAX;
  T back = beyond ? (R)0 : nearest;
  bool above = beyond || back > x, below = !beyond && back < x;
  bool down = mode == 3 | mode == 1 & x > 0;
  return as_R(as_UR(nearest) + ((down ? above : below) ? (down == signbit(nearest) ? 1 : -1) : 0));
}

float _from_half(ushort bits) {
  uint size = bits & 0x7fff;
  uint wide = (size << 13) + (size >= 0x7c00 ? 0x70000000 : 0x38000000);
  return as_float((size < 0x400 ? as_uint(size * 0x1p-24f) : wide) | (bits & 0x8000) << 16);
}

ushort _to_half(T x, int mode) {
  uint sign = signbit(x) << 15;
  if (!isfinite(x)) return sign | (isnan(x) ? 0x7e00 : 0x7c00);
  if (_magnitude(x) == 0) return sign;
  T size = clamp(fabs(x), 0x1p-30, 0x1p16);
  int exponent = max((int)(as_U(size) >> MANTISSA) - BIAS, -14);
  T steps = size * _two_to(10 - exponent);
  bool outward = mode == 2 + signbit(x);
  uint bits = (exponent + 14 << 10) + (uint)(mode == 0 ? rint(steps) : outward ? ceil(steps) : floor(steps));
  return sign | min(bits, mode == 0 | outward ? 0x7c00u : 0x7bffu);
}
