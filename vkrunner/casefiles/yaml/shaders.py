"""`shaders`, and the keys that make a stage of one."""

from typing import Literal, get_args

from spvasm.binary import is_binary
from vkrunner.casefiles.files import decode, read_bytes
from vkrunner.casefiles.yaml.lists import read_list
from vkrunner.casefiles.yaml.nodes import Expand, Node, Scalar, Source, refuse
from vkrunner.casefiles.yaml.numbers import flag, integer, integer_at
from vkrunner.data.scalars import SCALARS, convert
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.pipelines import Shader, StageKind, SubgroupControl


def _code(node: Node, language: str, expand: Expand) -> Scalar | bytes:
    if isinstance(node, Scalar):
        return node
    fields = node.fields("code")
    if len(fields) != 1 or ("bytes" in fields and language != "spirv"):
        raise node.error("expected the shader's text or {file: PATH}, or for SPIR-V {bytes: LIST}")
    if "bytes" in fields:
        return convert(read_list(fields["bytes"], None), SCALARS["u8"], node.where).tobytes()
    name = fields["file"]
    data = read_bytes(name.path(), where=name.where)
    if language == "spirv" and is_binary(data):
        return data
    text = decode(data, name.path())
    # A block's text starts on the line after its `|`. So line 0 here makes the text start on line 1.
    code = expand(Scalar(Source(name.path(), text), 0, 0, text, literal=True))
    if not isinstance(code, Scalar):
        raise name.error(f"expected a shader, not {code.kind}")
    return code


def shader(name: str, node: Node, target_env: str | None, expand: Expand) -> Shader:
    fields = node.fields("shader")
    languages = [language for language in LANGUAGES if language in fields]
    if len(languages) != 1:
        raise node.error(f"the shader {name} needs exactly one of {', '.join(LANGUAGES)}")
    language = languages[0]
    if language != "tgsi":
        refuse(fields, "memory schedule", "is only for TGSI")
    code = _code(fields[language], language, expand)
    memory = fields["memory"].fields("memory") if "memory" in fields else {}
    schedule = fields["schedule"].choice(("auto", "lockstep"), "schedule") if "schedule" in fields else "auto"
    defines, includes = (
        {name: value.text() for name, value in fields[key].table().items()} if key in fields else {}
        for key in ("defines", "includes")
    )
    return Shader(
        name,
        language,
        source=code if isinstance(code, bytes) else code.value,
        where=fields[language].where if isinstance(code, bytes) else code.start(),
        target_env=fields["target_env"].text() if "target_env" in fields else target_env,
        defines=defines,
        includes=includes,
        local_memory=integer_at(memory, "local", 0),
        private_memory=integer_at(memory, "private", 0),
        lockstep=schedule == "lockstep",
        stage=fields["stage"].choice(get_args(StageKind), "stage") if "stage" in fields else None,
        origins=() if isinstance(code, bytes) or code.literal else code.line_origins(),
    )


def subgroup(node: Node) -> SubgroupControl:
    fields = node.fields("subgroup")
    size: int | Literal["min", "max"] | None = None
    if "size" in fields:
        word = fields["size"].text()
        size = "min" if word == "min" else "max" if word == "max" else integer(fields["size"], 1, 128)
        if isinstance(size, int) and size & (size - 1):
            raise fields["size"].error("a subgroup's size is a power of two")
    return SubgroupControl(flag(fields, "full"), flag(fields, "varying"), size)
