"""`scenes`: the instances that rays can meet."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from vkrunner.casefiles.yaml.catalog import Catalog
from vkrunner.casefiles.yaml.keys import KEYS
from vkrunner.casefiles.yaml.nodes import Node, refuse
from vkrunner.casefiles.yaml.numbers import flag, integer_at, optional_integer, real, reals
from vkrunner.casefiles.yaml.resources import implied_count
from vkrunner.data.layout import Numeric, lay_out
from vkrunner.data.scalars import SCALARS
from vkrunner.data.targets import Components
from vkrunner.model.rays import (
    COORDINATES,
    GEOMETRY_FLAGS,
    IDENTITY,
    INSTANCE_FLAGS,
    MAX_24_BITS,
    Geometry,
    Instance,
    Scene,
)

MAX_PRIMITIVES = 1 << 24  # of one geometry

_FLOAT = lay_out(Numeric(SCALARS["f32"]), "scalar", None)


def read_flags(node: Node | None, known: dict[str, int]) -> int:
    return sum({known[item.choice(known, "flag")] for item in node.flat()}) if node else 0


def _geometry(fields: dict[str, Node], node: Node, catalog: Catalog) -> Geometry:
    primitives = [primitive for primitive in COORDINATES if primitive in fields]
    if len(primitives) != 1:
        raise node.error("expected either 'triangles' or 'boxes'")
    (primitive,) = primitives
    values, width = fields[primitive], COORDINATES[primitive]
    count = optional_integer(fields, "count", 1, MAX_PRIMITIVES)
    numbers = count * width if count else implied_count(values, Components(_FLOAT, 1))
    if numbers is None:
        raise values.error(f"the {primitive} need a count, or a list or file of their coordinates")
    if numbers % width or numbers > width * MAX_PRIMITIVES:
        raise values.error(f"{numbers} coordinates are not 1 to {MAX_PRIMITIVES} {primitive} of {width} each")
    coordinates = np.empty(numbers, np.float32)
    catalog.fill(values, Components(_FLOAT, numbers)).content(coordinates.view(np.uint8))
    flags = sum(bit for name, bit in GEOMETRY_FLAGS.items() if flag(fields, name))
    return Geometry(primitive, coordinates, flags)


class _Geometries:
    """Reads each geometry once, however many instances spell it alike."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._known: dict[Hashable, Geometry] = {}

    def read(self, fields: dict[str, Node], node: Node) -> Geometry:
        spelled = tuple(
            (key, value.source, value.identity()) for key, value in fields.items() if key in KEYS["geometry"]
        )
        if spelled not in self._known:
            self._known[spelled] = _geometry(fields, node, self._catalog)
        return self._known[spelled]


def _transform(fields: dict[str, Node]) -> tuple[float, ...]:
    if "transform" in fields:
        refuse(fields, "translate", "cannot go with 'transform', whose last column it is")
        numbers = fields["transform"].flat()
        if len(numbers) != len(IDENTITY):
            raise fields["transform"].error(
                f"expected three rows of four numbers, not {len(numbers)} numbers"
            )
        return tuple(map(real, numbers))
    matrix = list(IDENTITY)
    if "translate" in fields:
        matrix[3::4] = reals(fields["translate"], 3)
    return tuple(matrix)


def _instance(fields: dict[str, Node], node: Node, reader: _Geometries) -> Instance:
    if "geometries" in fields:
        refuse(
            fields, " ".join([*COORDINATES, "count", *GEOMETRY_FLAGS]), "belongs in each of the geometries"
        )
        parts = fields["geometries"].flat()
        geometries = tuple(reader.read(part.fields("geometry"), part) for part in parts)
    else:
        geometries = (reader.read(fields, node),)
    return Instance(
        node.where,
        geometries,
        _transform(fields),
        index=integer_at(fields, "index", 0, 0, MAX_24_BITS),
        offset=integer_at(fields, "offset", 0, 0, MAX_24_BITS),
        mask=integer_at(fields, "mask", 0xFF, 0, 0xFF),
        flags=read_flags(fields.get("flags"), INSTANCE_FLAGS),
    )


def read_scenes(
    nodes: dict[str, Node], catalog: Catalog
) -> tuple[dict[str, Scene], list[tuple[str, Node | None]]]:
    """The scenes, and the table of hit groups that their instances' `hit` keys make, if they have any.

    The table has a record for each geometry: the name of its scene, and the `hit` of its instance.
    """
    instances = {
        name: [(item, item.fields("instance")) for item in node.flat()] for name, node in nodes.items()
    }
    has_hits = any("hit" in fields for items in instances.values() for _, fields in items)
    reader = _Geometries(catalog)
    scenes: dict[str, Scene] = {}
    hits: list[tuple[str, Node | None]] = []
    for name, items in instances.items():
        placed = []
        for item, fields in items:
            instance = _instance(fields, item, reader)
            if has_hits:
                refuse(fields, "offset", "is worked out, since an instance of this case has a 'hit'")
                instance = replace(instance, offset=len(hits))
                hits += [(name, fields.get("hit"))] * len(instance.geometries)
            placed.append(instance)
        scenes[name] = Scene(name, tuple(placed))
    return scenes, hits
