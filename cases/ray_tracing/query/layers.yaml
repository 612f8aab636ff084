include: [query.inc.yaml, ../traversal/layers.inc.yaml]
