include: [query.inc.yaml, ../traversal/transforms.inc.yaml]
