// Functions of a whole work-group. They exchange values through a local array with an element for each
// work-item, and end with a barrier (1 is CLK_LOCAL_MEM_FENCE), so that the next call can use that array again.

uint _work_group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// The x of the work-item whose linear id is `from`.
T _work_group_broadcast(T x, uint from) {
  local T* values = _exchange_array();
  values[get_local_linear_id()] = x;
  barrier(1);
  T result = values[from];
  barrier(1);
  return result;
}

// An operation is 0 for add, 1 for min and 2 for max.
T _combine(T a, T b, int operation) { return operation == 0 ? a + b : operation == 1 ? min(a, b) : max(a, b); }

// Combines the x of the first `count` work-items. Each round doubles the stretch that an element covers.
T _work_group_scan(T x, int operation, uint count, T identity) {
  local T* values = _exchange_array();
  uint own = get_local_linear_id();
  values[own] = x;
  barrier(1);
  for (uint stretch = 1; stretch < _work_group_size(); stretch *= 2) {
    if (own >= stretch) x = _combine(values[own - stretch], x, operation);
    barrier(1);
    values[own] = x;
    barrier(1);
  }
  T result = count ? values[count - 1] : identity;
  barrier(1);
  return result;
}

// The work-items share out `count` elements of `width` lanes. The pointers may be to any address space.
// Each starts at its neighbour's place. Otherwise a kernel whose work-items touch only their own elements
// could skip the wait and still have no race for the reference to find.
void _copy(T* to, const T* from, uint count, uint width, uint to_stride, uint from_stride) {
  for (uint n = (get_local_linear_id() + 1) % _work_group_size(); n < count * width; n += _work_group_size())
    to[n / width * to_stride * width + n % width] = from[n / width * from_stride * width + n % width];
}
