description: Structs of mixed sizes in workgroup memory, whose layout is the driver's to choose, must not overlap.
include: ../kernel.inc.yaml
params:
  scalar: [i32, f32, u8, u16, f16, u64, f64]
let:
  results: 3
  definitions: |
    %vec3 = OpTypeVector ${T} 3
    %record = OpTypeStruct ${T} %bool %vec3 %u32
    %list = OpTypeArray %record %size
    %ptr_list = OpTypePointer Workgroup %list
    %ptr_record = OpTypePointer Workgroup %record
    %ptr_shared = OpTypePointer Workgroup ${T}
    %lone = OpVariable %ptr_shared Workgroup
    %shared = OpVariable %ptr_list Workgroup
  body: |
    %vector = OpCompositeConstruct %vec3 %b %c %a
    %made = OpCompositeConstruct %record %a %coin0 %vector %dice
    %own = OpAccessChain %ptr_record %shared %local
    OpStore %own %made
    OpSelectionMerge %join None
    OpSwitch %local %join 5 %then
    %then = OpLabel
    OpStore %lone %c
    OpBranch %join
    %join = OpLabel
    OpControlBarrier %workgroup %workgroup %sync_shared
    %other = OpBitwiseXor %u32 %local %u32_7
    %other_at = OpAccessChain %ptr_record %shared %other
    %seen = OpLoad %record %other_at
    %scalar = OpCompositeExtract ${T} %seen 0 ; under test
    %flag = OpCompositeExtract %bool %seen 1 ; under test
    %bits = OpCompositeExtract %u32 %seen 3 ; under test
    %x = OpSelect ${T} %flag %scalar %c
    %third = OpUMod %u32 %bits %u32_3
    %y_at = OpAccessChain %ptr_shared %other_at %u32_2 %third
    OpStore %out0 %x
    OpCopyMemory %out1 %y_at ; under test
    OpCopyMemory %out2 %lone ; under test
  expected: a[i ^ 7] if dice[i ^ 7] & 1 else c, (b[i ^ 7], c[i ^ 7], a[i ^ 7])[dice[i ^ 7] % 3], c[${group_start} + 5]
