"""The mip levels of an image. Each above the first is declared as a resource of its own."""

from vkrunner.casefiles.yaml.catalog import Catalog, Declared
from vkrunner.casefiles.yaml.nodes import Node, Table
from vkrunner.casefiles.yaml.numbers import integer
from vkrunner.casefiles.yaml.resources import reinterpret
from vkrunner.data.targets import Components, Texels
from vkrunner.model.resources import MipLevel


def _inits(image: Declared, levels: int) -> dict[int, Node]:
    """`init` is for level 0, unless it is a mapping from the numbers of levels."""
    init = image.init
    if not (isinstance(init, Table) and any(key.isdigit() for key in init.entries)):
        return {0: init} if init else {}
    inits = {integer(init.keys[key], 0, levels - 1): values for key, values in init.entries.items()}
    if len(inits) < len(init.entries):
        raise init.error("a level is given twice")
    return inits


def declare_levels(catalog: Catalog) -> None:
    for image in list(catalog.declared.values()):
        if image.shape is None:
            continue
        inits = _inits(image, image.shape.levels)
        image.init = inits.get(0)
        for level in range(1, image.shape.levels):
            name = f"{image.name}_level{level}"
            while name in catalog.declared:
                name += "_"
            shape = image.shape.of_level(level)
            texels = Texels(shape.format, shape.box)
            declared = Declared(name, image.node, shape.size, texels, inits.get(level), texels, shape)
            declared.level_of, declared.zero_padding = MipLevel(image.name, level), image.zero_padding
            # A small level may not hold a whole element of the image's type. Its values are then texels.
            if isinstance(image.target, Components) and shape.size % image.target.element.stride == 0:
                declared.target = reinterpret(image.target.element, declared, image.node)
            catalog.declared[name] = declared
            image.levels.append(declared)
