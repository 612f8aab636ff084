include: [query.inc.yaml, ../traversal/culling.inc.yaml]
