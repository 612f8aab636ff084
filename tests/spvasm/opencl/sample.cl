// Fifty lines of the usual kind: the benchmark's input, and a seed for fuzzing.
#define TILE 16
#define AT(row, column) ((row) * width + (column))

typedef struct {
  float4 position;
  float mass;
  int flags;
} Body;

constant float weights[3] = {0.25f, 0.5f, 0.25f};

float4 pull(float4 self, Body other, float softening) {
  float4 offset = other.position - self;
  float inverse = rsqrt(dot(offset, offset) + softening);
  return offset * (other.mass * inverse * inverse * inverse);
}

uint hash(uint x) {
  x = (x ^ x >> 16) * 0x45d9f3bu;
  return rotate(x, 13u) ^ x >> 7;
}

kernel void advance(global Body* bodies, global const float* field, global uint* counts,
                    local float* tile, int width, int count, float step) {
  int id = get_global_id(0), lane = get_local_id(0);
  float4 force = 0;
  for (int other = 0; other < count; other++) {
    if (other == id || !(bodies[other].flags & 1)) continue;
    force += pull(bodies[id].position, bodies[other], 0.01f);
  }
  float smooth = 0;
  for (int k = -1; k <= 1; k++)
    smooth += weights[k + 1] * field[AT(id / width, clamp(id % width + k, 0, width - 1))];
  tile[lane] = smooth;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = TILE / 2; stride > 0; stride >>= 1) {
    if (lane < stride) tile[lane] = fmax(tile[lane], tile[lane + stride]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  switch (hash(id) & 3) {
    case 0: force.xy = force.yx;
    case 1: force *= tile[0]; break;
    default: force.w = 0;
  }
  bodies[id].position += force * step;
  uchar bucket = convert_uchar_sat(smooth * 255);
  if (lane == 0) atomic_add(counts + bucket, 1);
  else counts[256 + id] = as_uint(convert_uchar4_sat(force));
}
