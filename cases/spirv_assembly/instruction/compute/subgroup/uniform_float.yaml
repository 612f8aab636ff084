description: Reductions and scans of floats in uniform control flow.
include: float.yaml
let: {flow: "${uniform}", size: 42, count: 378}
