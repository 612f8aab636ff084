description: Ballots, the instructions that read them, and the built-in masks, in uniform control flow.
include: ballot.yaml
let: {flow: "${uniform}", size: 42, count: 378}
