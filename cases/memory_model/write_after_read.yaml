description: A read before a release does not see what the partner writes after acquiring that flag.
include: orders.inc.yaml
let:
  code: |
    uint before = ${read_own};
    ${raise}
    ${look}
    if (raised != 0) {
      ${write_partner}
      outcome = ORDERED;
    }
    if (before != 0) outcome = FORBIDDEN;
exclude:
  - {order: [fence_then_atomic, release_sequence]}
