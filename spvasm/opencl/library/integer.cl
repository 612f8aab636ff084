// Integer functions. Arithmetic on char and short is promoted to int, and the result wraps on return.

T min(T x, T y) { return y < x ? y : x; }
T max(T x, T y) { return x < y ? y : x; }
T clamp(T x, T low, T high) { return _undefined_if(low > high, min(max(x, low), high)); }
U abs(T x) { return x < 0 ? -(U)x : (U)x; }
U abs_diff(T x, T y) { return x < y ? (U)y - (U)x : (U)x - (U)y; }
T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
T mul24(T x, T y) { return x * y; }
T mad24(T x, T y, T z) { return x * y + z; }
T mad_hi(T x, T y, T z) { return mul_hi(x, y) + z; }
T bitselect(T x, T y, T mask) { return x & ~mask | y & mask; }
T rotate(T x, T count) { return (U)x << (count & BITS - 1) | (U)x >> (-count & BITS - 1); }

T add_sat(T x, T y) {
  T sum = x + y;
  if (!SIGNED) return sum < x ? T_MAX : sum;
  return ((x ^ sum) & (y ^ sum)) >= 0 ? sum : x < 0 ? T_MIN : T_MAX;
}

T sub_sat(T x, T y) {
  if (!SIGNED) return x < y ? 0 : x - y;
  T difference = x - y;
  return ((x ^ y) & (x ^ difference)) >= 0 ? difference : x < 0 ? T_MIN : T_MAX;
}

// Vulkan counts bits in 32-bit integers only.
T popcount(T x) { return _OpBitCount((uint)(U)x) + (BITS == 64 ? _OpBitCount((uint)(x >> 32)) : 0); }

T clz(T x) {
  if (BITS == 64 && x >> 32) return 31 - _FindUMsb((uint)(x >> 32));
  return BITS - 1 - (int)_FindUMsb((uint)(U)x);
}

T ctz(T x) { return popcount((T)(~x & x - 1)); }

T mul_hi(T x, T y) {
  if (BITS < 32) return x * y >> BITS;
  U high;
  if (BITS == 32) {
    high = _OpUMulExtended((uint)x, (uint)y);
  } else {
    U x0 = (uint)x, x1 = (U)x >> 32, y0 = (uint)y, y1 = (U)y >> 32;
    U middle = x1 * y0 + (x0 * y0 >> 32);
    high = x1 * y1 + (middle >> 32) + (x0 * y1 + (uint)middle >> 32);
  }
  return SIGNED ? high - (x < 0 ? y : 0) - (y < 0 ? x : 0) : high;
}

T mad_sat(T x, T y, T z) {
  U product = (U)x * (U)y, low = product + z;
  T high = mul_hi(x, y) + (low < product) - (z < 0);
  if (!SIGNED) return high ? T_MAX : low;
  return high == (T)low >> BITS - 1 ? low : high < 0 ? T_MIN : T_MAX;
}

// A long index as 32 bits. One that does not fit becomes the least int, which lies outside every object.
uint _index(T x) { return (U)x + 0x80000000 >> 32 ? 0x80000000 : (uint)x; }
