include: [query.inc.yaml, ../traversal/masks.inc.yaml]
