# A case runs under the execution mode `mode`, for floats of `w` bits.
include: ../float/float.inc.yaml
let:
  capabilities: OpCapability ${mode}
  extensions: OpExtension "SPV_KHR_float_controls"
  modes: OpExecutionMode %main ${mode} ${w}
