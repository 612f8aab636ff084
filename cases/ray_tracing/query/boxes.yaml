include: [query.inc.yaml, ../traversal/boxes.inc.yaml]
