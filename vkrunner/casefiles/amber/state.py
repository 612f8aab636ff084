"""SAMPLER, and a pipeline's fixed-function state."""

from vkrunner.casefiles.amber.script import Draft, Script, new_name
from vkrunner.casefiles.common.drawing import read_extent
from vkrunner.casefiles.common.line import Line
from vkrunner.model.resources import Sampler
from vkrunner.model.state import STATE
from vkrunner.registry.lookup import enumerant, enumerants

DEPTH = {
    "TEST": "depthTestEnable",
    "WRITE": "depthWriteEnable",
    "CLAMP": "depthClampEnable",
    "COMPARE_OP": "depthCompareOp",
}
DEPTH_LISTS = {
    "BOUNDS": {"min": "minDepthBounds", "max": "maxDepthBounds"},
    "BIAS": {
        "constant": "depthBiasConstantFactor",
        "clamp": "depthBiasClamp",
        "slope": "depthBiasSlopeFactor",
    },
}
STENCIL = {
    "FAIL_OP": "failOp",
    "PASS_OP": "passOp",
    "DEPTH_FAIL_OP": "depthFailOp",
    "COMPARE_OP": "compareOp",
    "COMPARE_MASK": "compareMask",
    "WRITE_MASK": "writeMask",
    "REFERENCE": "reference",
}
_FACES = {"front": ["front"], "back": ["back"], "front_and_back": ["front", "back"]}
BLEND = {
    "SRC_COLOR_FACTOR": "srcColorBlendFactor",
    "DST_COLOR_FACTOR": "dstColorBlendFactor",
    "COLOR_OP": "colorBlendOp",
    "SRC_ALPHA_FACTOR": "srcAlphaBlendFactor",
    "DST_ALPHA_FACTOR": "dstAlphaBlendFactor",
    "ALPHA_OP": "alphaBlendOp",
}
# Words that Amber or its manual spells differently from Vulkan. Underscores are ignored apart from this.
_RESPELLED = {"substract": "subtract", "mirrored_clamp": "mirror_clamp", "invert_org": "invert_ovg"}
_SAMPLER_ENUMERANTS = {
    "MAG_FILTER": "VkFilter",
    "MIN_FILTER": "VkFilter",
    "ADDRESS_MODE_U": "VkSamplerAddressMode",
    "ADDRESS_MODE_V": "VkSamplerAddressMode",
    "ADDRESS_MODE_W": "VkSamplerAddressMode",
    "BORDER_COLOR": "VkBorderColor",
    "COMPARE_OP": "VkCompareOp",
}
_SAMPLER_OPTIONS = (
    *_SAMPLER_ENUMERANTS,
    "MIN_LOD",
    "MAX_LOD",
    "COMPARE",
    "NORMALIZED_COORDS",
    "UNNORMALIZED_COORDS",
)


def read_switch(line: Line) -> bool:
    return line.choice("switch", ("on", "off")) == "on"


def _read_enumerant(line: Line, kind: str) -> int:
    word = line.word(f"a {kind}")
    for theirs, vulkans in _RESPELLED.items():
        word = word.replace(theirs, vulkans)
    joined = word.replace("_", "")
    return enumerant(kind, joined if joined in enumerants(kind) else word, line.where)


def _read_state(line: Line, name: str) -> int:
    kind = STATE[name].kind
    if kind == "bool":
        return read_switch(line)
    return line.integer("a value") if kind == "int" else _read_enumerant(line, kind)


def set_depth(script: Script, draft: Draft, line: Line) -> None:
    for setting in script.source.settings(line):
        key = setting.choice("depth setting", (*DEPTH, *DEPTH_LISTS))
        if key in DEPTH:
            draft.state[DEPTH[key]] = _read_state(setting, DEPTH[key])
        for label, name in DEPTH_LISTS.get(key, {}).items():
            setting.expect(label)
            draft.state[name] = setting.real("a value")
        if key == "BIAS":
            draft.state["depthBiasEnable"] = True


def set_stencil(script: Script, draft: Draft, line: Line) -> None:
    faces = line.lookup("face", _FACES)
    for setting in script.source.settings(line):
        key = setting.choice("stencil setting", ("TEST", *STENCIL))
        names = ["stencilTestEnable"] if key == "TEST" else [f"{face}.{STENCIL[key]}" for face in faces]
        draft.state.update(dict.fromkeys(names, _read_state(setting, names[0])))


def set_blend(script: Script, draft: Draft, line: Line) -> None:
    draft.state["blendEnable"] = True
    for setting in script.source.settings(line):
        name = setting.lookup("blend setting", BLEND)
        draft.state[name] = _read_state(setting, name)


def set_polygon_mode(script: Script, draft: Draft, line: Line) -> None:
    draft.state["polygonMode"] = _read_state(line, "polygonMode")


def set_patch_size(script: Script, draft: Draft, line: Line) -> None:
    draft.state["patchControlPoints"] = line.integer("the number of points", 1)


def set_framebuffer_size(script: Script, draft: Draft, line: Line) -> None:
    draft.size = read_extent(line, "the width"), read_extent(line, "the height")


def set_viewport(script: Script, draft: Draft, line: Line) -> None:
    x, y = line.real("x"), line.real("y")
    line.expect("SIZE")
    width, height = line.real("the width"), line.real("the height")
    depths = {key: line.real("a depth") for key in line.options(("MIN_DEPTH", "MAX_DEPTH"))}
    draft.viewport = x, y, width, height, depths.get("MIN_DEPTH", 0.0), depths.get("MAX_DEPTH", 1.0)


def declare_sampler(script: Script, line: Line) -> None:
    name = new_name(line, "sampler", script.samplers)
    chosen = dict.fromkeys(_SAMPLER_ENUMERANTS, 0)
    lods = {"MIN_LOD": 0.0, "MAX_LOD": 1.0}
    normalized, compares = True, False
    while line.peek():
        option = line.choice("sampler option", _SAMPLER_OPTIONS)
        if option in chosen:
            chosen[option] = _read_enumerant(line, _SAMPLER_ENUMERANTS[option])
        elif option in lods:
            lods[option] = line.real("a level of detail")
        elif option == "COMPARE":
            compares = read_switch(line)
        else:
            normalized = option == "NORMALIZED_COORDS"
    if lods["MAX_LOD"] < lods["MIN_LOD"]:
        line.fail("MAX_LOD is less than MIN_LOD")
    magnify, minify, u, v, w, border, compare = chosen.values()
    script.samplers[name] = Sampler(
        mag_filter=magnify,
        min_filter=minify,
        address=(u, v, w),
        border=border,
        min_lod=lods["MIN_LOD"] if normalized else 0.0,
        max_lod=lods["MAX_LOD"] if normalized else 0.0,
        normalized=normalized,
        compare=compare if compares else None,
    )
