description: An invocation that acquires its partner's flag sees the message that was written before the release.
include: orders.inc.yaml
let:
  code: |
    ${write_own}
    ${raise}
    ${look}
    if (raised != 0) outcome = ${read_partner} == partner + 1 ? ORDERED : FORBIDDEN;
