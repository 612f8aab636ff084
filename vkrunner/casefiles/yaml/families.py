"""A file with the fragments that it includes, and the cases that its `params` make of it."""

import math
import os
import re
from functools import lru_cache
from itertools import compress, product

from vkrunner.casefiles.files import read_text
from vkrunner.casefiles.yaml.document import read_document
from vkrunner.casefiles.yaml.exclusion import kept_combinations
from vkrunner.casefiles.yaml.keys import FAMILY_KEYS
from vkrunner.casefiles.yaml.matrices import asks_for_matrices, matrix_choices
from vkrunner.casefiles.yaml.nodes import Expand, Node, Sections, Table, merged
from vkrunner.casefiles.yaml.templates import Choice, Variables
from vkrunner.model.matrices import USUAL_SHAPES, ListShapes, MatrixShape, shapes_named_in

MAX_VARIANTS = 100_000
MAX_INCLUDES = 100

_MERGED = ("let", "params", "structs", "shaders", "buffers", "images", "samplers", "scenes")
_JOINED = ("requires", "exclude")


def _gather(document: Node, chain: tuple[str, ...], found: dict[str, Node]) -> None:
    """Add to `found` what a document includes, each file once, and then the document."""
    include = document.table().get("include")
    for name in include.flat() if include else ():
        text = read_text(name.path(), name.where)
        real = os.path.realpath(name.path())
        if real in chain:
            raise name.error(f"{name.text()} includes itself")
        if len(found) + len(chain) > MAX_INCLUDES:
            raise name.error(f"a case may include at most {MAX_INCLUDES} files")
        if real not in found:
            _gather(read_document(text, name.path()), (*chain, real), found)
    found[chain[-1]] = document


def family_of(document: Node) -> "Family":
    if "include" in document.table():
        found: dict[str, Node] = {}
        _gather(document, (os.path.realpath(document.source.path),), found)
        return _shared_family(tuple(found.values()))
    return _shared_family((document,)) if "params" in document.table() else Family((document,))


class Family:
    def __init__(self, documents: tuple[Node, ...]) -> None:
        """The case's own document comes last, and overrides the others."""
        self._root = documents[-1]
        self._size = sum(document.weight for document in documents)
        self._sections: Sections = {}
        for document in documents:
            for key, node in document.table().items():
                earlier = self._sections.get(key, []) if key in _MERGED + _JOINED else []
                self._sections[key] = [*earlier, node]
        self._lets = merged(self._sections.get("let", []))
        constants = Variables(self._lets, {})
        params = merged(self._sections.get("params", []))
        self._params = {name: constants.follow(node) for name, node in params.items()}
        self._from_device = {name for name, node in self._params.items() if asks_for_matrices(node)}
        self._combinations: dict[tuple[MatrixShape, ...], dict[str, dict[str, Choice]]] = {}
        if "exclude" in self._sections and "params" not in self._sections:
            raise self._sections["exclude"][0].error("exclude needs params")

    def variants(self, list_shapes: ListShapes) -> dict[str, dict[str, Choice]]:
        """What each case appends to the file's name, with the value of each parameter."""
        if "params" not in self._sections:
            return {"": {}}
        shapes = tuple(dict.fromkeys(list_shapes() or USUAL_SHAPES[:1])) if self._from_device else ()
        if shapes not in self._combinations:
            self._combinations[shapes] = self._combine(shapes)
        return self._combinations[shapes]

    def _combine(self, shapes: tuple[MatrixShape, ...]) -> dict[str, dict[str, Choice]]:
        last = self._sections["params"][-1]
        params = {
            name: matrix_choices(node, shapes) if name in self._from_device else _choices(name, node)
            for name, node in self._params.items()
        }
        if math.prod(map(len, params.values())) > MAX_VARIANTS:
            raise last.error(f"params may make at most {MAX_VARIANTS} cases")
        rules = [rule for node in self._sections.get("exclude", []) for rule in node.flat()]
        variants: dict[str, dict[str, Choice]] = {}
        kept = kept_combinations(params, rules, self._from_device)
        for combination in compress(product(*params.values()), kept):
            choices = dict(zip(params, combination, strict=True))
            suffix = "".join("_" + re.sub(r"[^\w+-]", "_", choice.label.text()) for choice in combination)
            if suffix in variants:
                raise last.error(f"two combinations of params both give the name '{suffix}'")
            variants[suffix] = choices
        if not variants and not self._from_device:
            raise last.error("every combination of params is excluded")
        return variants

    def sections(self, variant: str) -> tuple[Sections, Expand]:
        """The top-level keys of one case, with their references filled in, and the function for that."""
        variants = self.variants(lambda: shapes_named_in(variant))
        if variant not in variants:
            raise self._root.unknown("variant", variants, variant)
        sections = {key: nodes for key, nodes in self._sections.items() if key not in FAMILY_KEYS}
        variables = Variables(self._lets, variants[variant], self._size)
        return {key: list(map(variables.expand, nodes)) for key, nodes in sections.items()}, variables.expand


_shared_family = lru_cache(4)(Family)


def _choices(name: str, node: Node) -> list[Choice]:
    if isinstance(node, Table):
        choices = [Choice(node.keys[label], value) for label, value in node.entries.items()]
    else:
        choices = [Choice(item, item) for item in node.flat()]
    if not choices:
        raise node.error(f"the parameter {name} has no values")
    for label, _ in choices:
        if label.templated or not 0 < len(label.text()) <= 100:
            raise label.error("this value cannot be part of a name; give it a label")
    return choices
