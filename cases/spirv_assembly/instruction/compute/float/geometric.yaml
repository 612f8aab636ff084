description: Instructions that combine the components of vectors.
include: float.inc.yaml
let:
  op: OpExtInst
  precision: ${at_most_f32}
  a: ${moderate_a} or 1
  b: (1, -1)[random_bits(7) % 2] * 8 ** (2 * random(8) - 1)
  # Component j of the vector that result i comes from.
  vector: i // ${out_n}
  aj: a[${vector} * ${n} + j]
  bj: b[${vector} * ${n} + j]
  each: for j in range(${n})
  dot: sum(${aj} * ${bj} ${each})
  dot_size: sum(abs(${aj} * ${bj}) ${each})
  dot_error: (${n} + 1) * ${epsilon} * ${dot_size}
  length: sqrt(sum(${aj} ** 2 ${each}))
params:
  instruction:
    dot:
      op: OpDot
      precision: ${scalar}
      out_n: 1
      result: ${dot}
      error: 1.5 * ${dot_error}
    vector_times_scalar:
      op: OpVectorTimesScalar
      precision: ${scalar}
      b_n: 1
      result: a * b[${vector}]
      error: ${rounding_error}
      host_rounded: ${host_rounded_product}
    length: {on: "%glsl Length %a", out_n: 1, result: "${length}", error: "(5 + ${n}) * ${epsilon} * ${length}"}
    distance:
      on: "%glsl Distance %a %b"
      out_n: 1
      result: sqrt(sum((${aj} - ${bj}) ** 2 ${each}))
      # The squares may be multiplied out, and then cancel.
      drift: (${n} + 4) * ${epsilon} * sum((abs(${aj}) + abs(${bj})) ** 2 ${each})
      valid: (${result}) ** 2 > 2 * ${drift}
      error: 0.6 * ${drift} / (${result}) + 5 * ${epsilon} * (${result})
    normalize:
      on: "%glsl Normalize %a"
      result: a / ${length}
      error: (4 + ${n}) * ${epsilon} * abs(${result})
    cross:
      on: "%glsl Cross %a %b"
      precision: ${scalar}
      left: a[i - i % 3 + (i + 1) % 3] * b[i - i % 3 + (i + 2) % 3]
      right: a[i - i % 3 + (i + 2) % 3] * b[i - i % 3 + (i + 1) % 3]
      result: ${left} - ${right}
      error: 3 * ${epsilon} * (abs(${left}) + abs(${right}))
    face_forward:
      on: "%glsl FaceForward %c %a %b"
      c: ${moderate_c}
      valid: abs(${dot}) > ${dot_error} + ${least_normal}
      result: c if ${dot} < 0 else -c
    reflect:
      on: "%glsl Reflect %a %b"
      result: a - 2 * ${dot} * b
      error: (${n} + 4) * ${epsilon} * (abs(a) + 2 * ${dot_size} * abs(b)) + 16 * ${least_normal}
    refract:
      on: "%glsl Refract %a %b %c"
      # Unit vectors, as GLSL asks, so that |dot| is at most 1.
      a: (random(1) - 0.5) / sqrt(sum((random(1, i - i % ${n} + j) - 0.5) ** 2 ${each}))
      b: (random(2) - 0.5) / sqrt(sum((random(2, i - i % ${n} + j) - 0.5) ** 2 ${each}))
      c_n: 1
      c: 0.5 + random(3)
      eta: c[${vector}]
      k: (1 - ${eta} ** 2 * (1 - ${dot} ** 2))
      valid: abs(${k}) > 0.25
      result: ${eta} * a - (${eta} * ${dot} + sqrt(${k})) * b if ${k} > 0 else 0
      error: ${epsilon} * (8 * abs(a) + (40 + 8 * ${n}) * abs(b)) + 8 * ${least_normal} if ${k} > 0 else 0
  form:
    16x4: {w: 16, n: 4}
    16x3: {w: 16, n: 3}
    32: {w: 32}
    32x2: {w: 32, n: 2}
    32x3: {w: 32, n: 3}
    32x4: {w: 32, n: 4}
    64x3: {w: 64, n: 3}
exclude:
  - {instruction: cross, form: [16x4, 32, 32x2, 32x4]}
  - {instruction: [dot, vector_times_scalar], form: 32}
  - {instruction: [dot, vector_times_scalar, length, distance, normalize, face_forward, reflect, refract], form: 16x3}
