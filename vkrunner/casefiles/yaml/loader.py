"""A YAML file as a Case. The readers of what few cases have are imported when a case has it."""

from pathlib import Path
from typing import NamedTuple

from vkrunner.casefiles.yaml.document import read_document
from vkrunner.casefiles.yaml.keys import FAMILY_KEYS
from vkrunner.casefiles.yaml.nodes import Expand, Node, Sections, merged
from vkrunner.casefiles.yaml.pipelines import Context
from vkrunner.casefiles.yaml.resources import declare, resource, sampler
from vkrunner.casefiles.yaml.shaders import shader
from vkrunner.casefiles.yaml.steps import StepReader
from vkrunner.casefiles.yaml.types import Types
from vkrunner.errors import CaseError, Location
from vkrunner.model import matrices
from vkrunner.model.case import Case
from vkrunner.registry.lookup import check_requirement


class Draft(NamedTuple):
    case: Case
    items: list[tuple[Location, range]]  # each item of `steps`, with the steps of the case that it became


def load_yaml(text: str, path: Path, variant: str = "", target_env: str | None = None) -> Case:
    return _load(text, path, variant, target_env, is_draft=False).case


def load_draft(text: str, path: Path, variant: str = "", target_env: str | None = None) -> Draft:
    """A case that is still being written. It needs no `expect`, and one with no values is a Capture."""
    return _load(text, path, variant, target_env, is_draft=True)


def _load(text: str, path: Path, variant: str, target_env: str | None, is_draft: bool) -> Draft:
    try:
        return _case(read_document(text, path), variant, target_env, is_draft)
    except RecursionError:
        raise CaseError("values refer to one another too deeply", Location(str(path))) from None


def _requirement(node: Node) -> str:
    check = matrices.checked_requirement if matrices.is_requirement(node.text()) else check_requirement
    return check(node.text(), node.where)


def _sections(document: Node, variant: str) -> tuple[Sections, Expand]:
    if not variant and document.table().keys().isdisjoint(FAMILY_KEYS):
        return {key: [node] for key, node in document.table().items()}, lambda node: node
    from vkrunner.casefiles.yaml.families import family_of

    return family_of(document).sections(variant)


def _case(document: Node, variant: str, target_env: str | None, is_draft: bool) -> Draft:
    sections, expand = _sections(document, variant)
    if "steps" not in sections:
        raise document.error("a case needs the key 'steps'")
    structs, buffers, images, samplers, shaders = (
        merged(sections.get(key, [])) for key in ("structs", "buffers", "images", "samplers", "shaders")
    )
    lenient = "lenient" in sections and sections["lenient"][0].boolean()
    types = Types(structs)
    catalog = declare(buffers, images, types, lenient)
    if images:
        from vkrunner.casefiles.yaml.levels import declare_levels

        declare_levels(catalog)
    for name in samplers.keys() & catalog.declared.keys():
        raise samplers[name].error(f"{name} is both a sampler and a resource")
    context = Context(
        catalog,
        types,
        {name: shader(name, node, target_env, expand) for name, node in shaders.items()},
        {name: sampler(node) for name, node in samplers.items()},
        {name: resource(declared, catalog) for name, declared in catalog.declared.items()},
        lenient,
    )
    if "scenes" in sections:
        from vkrunner.casefiles.yaml.scenes import read_scenes

        scenes = merged(sections["scenes"])
        for name in scenes.keys() & {*samplers, *catalog.declared}:
            raise scenes[name].error(f"{name} is both a scene and a sampler or resource")
        context.scenes, context.scene_hits = read_scenes(scenes, catalog)
    required = (item for node in sections.get("requires", []) for item in node.flat())
    reader = StepReader(context, is_draft)
    case = Case(
        Location(document.source.name),
        context.resources,
        reader.read_all(sections["steps"][0]),
        tuple(context.shaders.values()),
        context.samplers,
        tuple(dict.fromkeys(map(_requirement, required))),
        sections["description"][0].text() if "description" in sections else "",
        lenient,
    )
    return Draft(case, reader.items)
