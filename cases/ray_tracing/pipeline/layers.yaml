include: [pipeline.inc.yaml, ../traversal/layers.inc.yaml]
