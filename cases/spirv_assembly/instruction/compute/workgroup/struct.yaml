description: Structs of mixed sizes in workgroup memory, whose layout is the driver's to choose, must not overlap.
include: ../kernel.inc.yaml
params:
  t: [i32, f32, u8, u16, f16, u64, f64]
let:
  results: 3
  definitions: |
    %vec3 = OpTypeVector %${t} 3
    %record = OpTypeStruct %${t} %bool %vec3 %u32
    %list = OpTypeArray %record %size
    %to_list = OpTypePointer Workgroup %list
    %to_record = OpTypePointer Workgroup %record
    %to_shared = OpTypePointer Workgroup %${t}
    %lone = OpVariable %to_shared Workgroup
    %shared = OpVariable %to_list Workgroup
  body: |
    %vector = OpCompositeConstruct %vec3 %b %c %a
    %made = OpCompositeConstruct %record %a %p %vector %s
    %own = OpAccessChain %to_record %shared %local
    OpStore %own %made
    OpSelectionMerge %join None
    OpSwitch %local %join 5 %then
    %then = OpLabel
    OpStore %lone %c
    OpBranch %join
    %join = OpLabel
    OpControlBarrier %workgroup %workgroup %sync_shared
    %other = OpBitwiseXor %u32 %local %k7
    %other_at = OpAccessChain %to_record %shared %other
    %seen = OpLoad %record %other_at
    %scalar = OpCompositeExtract %${t} %seen 0 ; under test
    %flag = OpCompositeExtract %bool %seen 1 ; under test
    %bits = OpCompositeExtract %u32 %seen 3 ; under test
    %x = OpSelect %${t} %flag %scalar %c
    %third = OpUMod %u32 %bits %k3
    %y_at = OpAccessChain %to_shared %other_at %k2 %third
    OpStore %out0 %x
    OpCopyMemory %out1 %y_at ; under test
    OpCopyMemory %out2 %lone ; under test
  expected: a[i ^ 7] if s[i ^ 7] & 1 else c, (b[i ^ 7], c[i ^ 7], a[i ^ 7])[s[i ^ 7] % 3], c[${first} + 5]
