description: Composites of specialized, defaulted and plain constants of each width, and OpSpecConstantOp on them.
include: ../kernel.inc.yaml
params:
  op:
    shuffle:
      code: "%v = OpSpecConstantOp %vec4 VectorShuffle %pair %four 5 1 3 0 ; under test"
      values: (7, ${y}, 3, ${x})
    insert:
      code: "%v = OpSpecConstantOp %vec4 CompositeInsert %y %four 1 ; under test"
      values: (${x}, ${y}, ${y}, 7)
    nested:
      code: |
        %fours = OpTypeArray %vec4 %u32_2
        %record = OpTypeStruct %vec2 %fours
        %null = OpConstantNull %vec4
        %both = OpSpecConstantComposite %fours %null %four
        %whole = OpSpecConstantComposite %record %pair %both
        %part = OpSpecConstantOp ${T} CompositeExtract %whole 0 1 ; under test
        %changed = OpSpecConstantOp %record CompositeInsert %part %whole 1 1 3 ; under test
        %v = OpSpecConstantOp %vec4 CompositeExtract %changed 1 1 ; under test
      values: (${x}, 3, ${y}, ${y})
  scalar: [f32, u8, f16, u64]
let:
  x: ${scalar}(-100)
  y: ${scalar}(1 / 3 + 41)
  decorations: "OpDecorate %x SpecId 7\nOpDecorate %y SpecId 1000\nOpDecorate %left SpecId 0"
  specialization: {1000: "${y}", 7: "${x}"}
  definitions: |
    %vec2 = OpTypeVector ${T} 2
    %vec4 = OpTypeVector ${T} 4
    %x = OpSpecConstant ${T} 1
    %y = OpSpecConstant ${T} 2
    %left = OpSpecConstant ${T} 3
    %plain = OpConstant ${T} 7
    %pair = OpSpecConstantComposite %vec2 %x %y
    %four = OpSpecConstantComposite %vec4 %x %left %y %plain
    ${code}
  body: |
    %index = OpBitwiseAnd %u32 %dice %u32_3
    %chosen = OpVectorExtractDynamic ${T} %v %index
    OpStore %out0 %chosen
  expected: ${values}[dice % 4]
