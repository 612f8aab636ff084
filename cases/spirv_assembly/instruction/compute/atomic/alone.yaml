description: Each invocation has a cell to itself, so both the returned and the stored value are known.
include: cells.inc.yaml
params:
  op:
    load: {instruction: "OpAtomicLoad ${T} ${on}", stored: a}
    store: {atomic: "OpAtomicStore ${on} %b ; under test\nOpStore %out0 %a", stored: b}
    exchange: {instruction: "OpAtomicExchange ${with_b}", stored: b}
    compare_exchange: {instruction: "OpAtomicCompareExchange ${T} ${on} %relaxed %c %b", stored: "c if a == b else a"}
    increment: {instruction: "OpAtomicIIncrement ${T} ${on}", stored: a + 1}
    decrement: {instruction: "OpAtomicIDecrement ${T} ${on}", stored: a - 1}
    add: {instruction: "OpAtomicIAdd ${with_b}", stored: a + b}
    subtract: {instruction: "OpAtomicISub ${with_b}", stored: a - b}
    smin: {instruction: "OpAtomicSMin ${with_b}", stored: "min(${signed}(a), ${signed}(b))"}
    smax: {instruction: "OpAtomicSMax ${with_b}", stored: "max(${signed}(a), ${signed}(b))"}
    umin: {instruction: "OpAtomicUMin ${with_b}", stored: "min(a, b)"}
    umax: {instruction: "OpAtomicUMax ${with_b}", stored: "max(a, b)"}
    and: {instruction: "OpAtomicAnd ${with_b}", stored: a & b}
    or: {instruction: "OpAtomicOr ${with_b}", stored: a | b}
    xor: {instruction: "OpAtomicXor ${with_b}", stored: a ^ b}
  memory: [buffer, workgroup, image]
  scalar: [u32, u64]
exclude:
  - {memory: image, scalar: u64}
  - {memory: workgroup, scalar: u64, op: [load, store, increment, subtract, smax, umin, and, or, xor]}
  - {memory: buffer, scalar: u64, op: [exchange, decrement, smin, umax]}
let:
  with_b: "${T} ${on} %b"
  atomic: "%x = ${instruction} ; under test\nOpStore %out0 %x"
buffers:
  final: {type: "${scalar}", count: "${count}", init: "${scalar}(${stored})"}
steps:
  - dispatch: {groups: "${count // size}", bind: "${bind}"}
  - expect: {of: out, equals: a}
  - expect: {of: "${home.cells}", equals: "final[i]"}
