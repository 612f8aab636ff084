include: fragment.inc.yaml
params:
  added: [0, 1]
steps:
  - dispatch: {groups: [1], bind: {0: source, 1: pairs}}
  - expect: {of: pairs.whole, equals: source}
  - expect: {of: pairs.half_of_it, equals: "i + ${added}"}
