description: A pointer goes through an integer, is moved there, and still aliases the row that it came from.
include: [../row.inc.yaml, physical.inc.yaml]
params:
  through:
    convert:
      own_capabilities: OpCapability Int64
      types: "%address_type = OpTypeInt 64 0"
      move: |
        %number = OpConvertPtrToU %address_type %e2 ; under test
        %wide = OpUConvert %address_type %bytes
        %moved = OpISub %address_type %number %wide ; under test
        %pointer = OpConvertUToPtr %ptr_item %moved ; under test
      chosen: (2 - ${j})
    bitcast_halves:
      types: "%uvec2 = OpTypeVector %u32 2\n%carried = OpTypeStruct %u32 %u32"
      move: |
        %halves = OpBitcast %uvec2 %e0
        %low = OpCompositeExtract %u32 %halves 0
        %high = OpCompositeExtract %u32 %halves 1
        %sum = OpIAddCarry %carried %low %bytes
        %new_low = OpCompositeExtract %u32 %sum 0
        %carry = OpCompositeExtract %u32 %sum 1
        %new_high = OpIAdd %u32 %high %carry
        %moved = OpCompositeConstruct %uvec2 %new_low %new_high ; under test
        %pointer = OpBitcast %ptr_item %moved ; under test
      chosen: ${j}
    bitcast_pointer:
      types: ""
      move: |
        %head = OpBitcast %ptr_item %row
        %pointer = OpPtrAccessChain %ptr_item %head %j ; under test
      chosen: ${j}
  scalar: [u32, u8, f64]
let:
  own_definitions: "%item_size = OpConstant %u32 ${type.bytes}\n${types}"
  code: |
    %bytes = OpIMul %u32 %j %item_size
    ${move}
    %x = OpLoad ${T} %pointer ${aligned}
    OpStore %pointer %c ${aligned}
  x: ${initial}[${chosen}]
  final: c if ${e} == ${chosen} else ${old}
