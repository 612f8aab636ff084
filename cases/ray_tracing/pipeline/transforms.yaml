include: [pipeline.inc.yaml, ../traversal/transforms.inc.yaml]
