# SignedZeroInfNanPreserve: the operands are all the edge values but the subnormal.
include: controls.inc.yaml
let:
  mode: SignedZeroInfNanPreserve
  a: 3 if 0 < abs(${edge_a}) < ${least_normal} else ${edge_a}
  b: 3 if 0 < abs(${edge_b}) < ${least_normal} else ${edge_b}
  c: i + 1
  ulps: 0
  # A finite result beyond the normal range depends on rounding and flushing.
  settled: (${valid}) and (${least_normal} < abs(${result}) < ${greatest} or ${special})
  special: not (isfinite(a) and isfinite(b) and a and b) and not 0 < abs(${result}) < ${least_normal}
  checks:
    - expect: {of: out, equals: "${result}", ulp: "${ulps}", where: "${settled}"}
    - expect:
        of: out
        type: u${w}
        equals: ${scalar}_bits(${result})
        where: (${settled}) and (${result}) == 0
