include: [pipeline.inc.yaml, ../traversal/boxes.inc.yaml]
