description: Texels convert from and to their format; missing channels read as 0, 0, 1.
include: image.inc.yaml
params:
  op:
    read: {usage: 2, declared: "${name}", code: "%texel = OpImageRead %${scalar}x4 %picture %at2 ; under test\n${report}"}
    fetch: {code: "%texel = OpImageFetch %${scalar}x4 %picture %at2 ; under test\n${report}"}
    write:
      usage: 2
      declared: ${name}
      initial: 0
      code: |
        %a1_at = OpAccessChain %ptr_value %a_buffer %u32_0 %index1
        %a2_at = OpAccessChain %ptr_value %a_buffer %u32_0 %index2
        %a3_at = OpAccessChain %ptr_value %a_buffer %u32_0 %index3
        %a1 = OpLoad ${T} %a1_at
        %a2 = OpLoad ${T} %a2_at
        %a3 = OpLoad ${T} %a3_at
        %texel = OpCompositeConstruct %${scalar}x4 %a %a1 %a2 %a3
        OpImageWrite %picture %at2 %texel ; under test
      # Vulkan lets a normalized value round either way.
      check:
        of: picture
        equals: clamp(a[i % ${channels} * ${count} + y * 24 + x], ${low}, ${high})
        ulp: ${int(step > 0)}
  format:
    r32g32b32a32_sfloat: &float {name: Rgba32f, scalar: f32, channels: 4, values: "(random(4) - 0.5) * 2.0 ** (i % 200 - 100)"}
    r32_sfloat: {<<: *float, name: R32f, channels: 1}
    r16g16b16a16_sfloat: &half {<<: *float, name: Rgba16f, values: "f16((1 + random(4)) * (-2.0) ** (i % 29 - 14))"}
    r16g16_sfloat: {<<: *half, name: Rg16f, channels: 2}
    b10g11r11_ufloat_pack32:
      {name: R11fG11fB10f, scalar: f32, channels: 3, values: "(32 + random_bits(4) % 32) * 2.0 ** (i % 29 - 19)"}
    r8g8b8a8_unorm: &unorm {name: Rgba8, scalar: f32, channels: 4, low: 0, high: 1, step: 1 / 255, values: "random(4) * 1.2 - 0.1"}
    r16_unorm: {<<: *unorm, name: R16, channels: 1, step: 1 / 65535}
    a2b10g10r10_unorm_pack32: {<<: *unorm, name: Rgb10A2, step: 1 / 1023}
    b8g8r8a8_unorm: {<<: *unorm, name: Unknown}
    r8g8b8a8_snorm: &snorm {<<: *unorm, name: Rgba8Snorm, low: -1, step: 1 / 127, values: "random(4) * 2.4 - 1.2"}
    r16g16_snorm: {<<: *snorm, name: Rg16Snorm, channels: 2, step: 1 / 32767}
    r32g32_uint: {name: Rg32ui, scalar: u32, channels: 2, values: "operand(u32, 2)"}
    r8g8b8a8_uint: {name: Rgba8ui, scalar: u32, channels: 4, values: "operand(u8, 2)"}
    r16g16b16a16_sint: {name: Rgba16i, scalar: i32, channels: 4, values: "operand(i16, 2)"}
    r8_sint: {name: R8i, scalar: i32, channels: 1, values: "operand(i8, 2)"}
exclude:
  - {format: b8g8r8a8_unorm, op: [read, write]}
  - {op: fetch, format: [r32g32b32a32_sfloat, r16g16b16a16_sfloat, r8g8b8a8_unorm, r16g16_snorm, r8g8b8a8_uint]}
let:
  needs: OpCapability StorageImageExtendedFormats
  low: -inf
  high: inf
  step: 0
  a_values: ${values}
  initial: clamp(${values}, ${low}, ${high})
  coordinates: (i // 4 % 24, i // 96, 0, 0)[i % 4]
  check:
    of: out
    equals: picture[${global} * ${channels} + ${channel}] if ${channel} < ${channels} else ${channel} == 3
    abs: ${step / 2}
images:
  picture: {format: "${format}", size: [24, 16], init: "${initial}"}
