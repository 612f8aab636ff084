include: [pipeline.inc.yaml, ../traversal/culling.inc.yaml]
