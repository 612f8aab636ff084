// Geometric functions on four lanes; those that the caller lacks are zero.

// An exponent that brings the largest lane near 1, so that squares neither overflow nor vanish.
int _spread(T4 p) {
  T4 size = fabs(p);
  return _exponent(fmax(fmax(size.x, size.y), fmax(size.z, size.w)));
}

T _length(T4 p) {
  if (any(isinf(p))) return INFINITY;
  int exponent = _spread(p);
  T4 near = ldexp(p, -exponent);
  return _scale(sqrt(dot(near, near)), exponent);
}

T4 _normalize(T4 p) {
  if (all(p == 0)) return p;
  if (any(isinf(p))) p = select(0 * p, copysign((T4)1, p), isinf(p));
  T4 near = ldexp(p, -_spread(p));
  return near / sqrt(dot(near, near));
}

T _fast_length(T4 p) { return sqrt(dot(p, p)); }
T4 _fast_normalize(T4 p) { return all(p == 0) ? p : p * rsqrt(dot(p, p)); }
T4 _cross(T4 a, T4 b) { return (T4)(a.yzx * b.zxy - a.zxy * b.yzx, 0); }
