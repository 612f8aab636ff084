"""The keys of each mapping of the format; `!` marks a required one. `case.schema.json` lists the same."""

from typing import TYPE_CHECKING, Literal

from vkrunner.model.languages import LANGUAGES

if TYPE_CHECKING:
    from vkrunner.model.steps import Relation

RELATIONS: dict[str, "Relation"] = {
    "equals": "==",
    "any_of": "==",
    "not_equals": "!=",
    "less_than": "<",
    "at_most": "<=",
    "greater_than": ">",
    "at_least": ">=",
}
MARGINS = {"abs": "absolute", "rel": "relative", "ulp": "ulp"}  # → the member of Tolerance
METRICS: tuple[Literal["rmse", "histogram_emd"], ...] = ("rmse", "histogram_emd")
FAMILY_KEYS = ("include", "let", "params", "exclude")
LAYOUT_KEYS = "layout row_major stride matrix_stride"
_STAGE = "entry specialization subgroup options optimize"
_GEOMETRY = "triangles boxes count opaque no_duplicate_any_hit"

_SPELLED = {
    "case": f"description lenient {' '.join(FAMILY_KEYS)} requires structs shaders buffers images samplers"
    " scenes steps",
    "shader": f"{' '.join(LANGUAGES)} stage target_env defines includes memory schedule",
    "code": "file bytes",
    "memory": "local private",
    "member": "type! offset row_major stride matrix_stride",
    "buffer": f"type format count init padding address {LAYOUT_KEYS}",
    "image": "format! size! layers levels samples type count init padding address",
    "sampler": "filter mag_filter min_filter mipmap address border min_lod max_lod normalized compare",
    "values": "file cycle",
    "data": f"type! values! count {LAYOUT_KEYS}",
    "step": "dispatch draw trace expect clear copy write print repeat",
    "dispatch": f"shader {_STAGE} groups indirect block offset bind args push",
    "stage": f"shader! {_STAGE}",
    "subgroup": "size full varying",
    "binding": "resource sampler scene kind offset size dynamic_offset level",
    "local": "local!",
    "draw": "task mesh vertex tessellation_control tessellation_evaluation geometry fragment"
    " color depth resolve rectangle attributes indices count first vertex_offset instances"
    " first_instance groups indirect size viewport state bind push",
    "indirect": "buffer! offset draws stride count_buffer count_offset",
    "trace": "size! generation! miss hit callable libraries spare recursion flags payload_size attribute_size"
    " bind push",
    "hit_group": "closest_hit any_hit intersection",
    "library": "generation miss hit callable libraries",
    "geometry": _GEOMETRY,
    "instance": f"{_GEOMETRY} geometries transform translate index offset mask flags hit",
    "attachment": "image! level",
    "attribute": "buffer! format offset stride per_instance",
    "expect": f"of! {' '.join(RELATIONS)} same_as where {' '.join(MARGINS)} {' '.join(METRICS)} rounded"
    f" level at count size channels type offset {LAYOUT_KEYS}",
    "clear": "image! level color depth stencil",
    "copy": "from! to!",
    "write": f"to! values! level at count type offset {LAYOUT_KEYS}",
    "repeat": "count! steps!",
}

KEYS = {section: frozenset(keys.replace("!", "").split()) for section, keys in _SPELLED.items()}
REQUIRED = {
    section: tuple(key[:-1] for key in keys.split() if key.endswith("!"))
    for section, keys in _SPELLED.items()
}
