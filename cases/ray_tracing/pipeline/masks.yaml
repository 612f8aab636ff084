include: [pipeline.inc.yaml, ../traversal/masks.inc.yaml]
