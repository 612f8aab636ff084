"""The graphics stages, translated on their own. What they compute is tested by cases/gallium/graphics."""

import random

import pytest

import spvasm
from spvasm import tgsi
from spvasm.cli import main
from spvasm.tgsi.semantics import BUILT_IN_OUTPUTS, OF_A_VERTEX, SYSTEM_VALUES
from vkrunner.errors import Location
from vkrunner.model.pipelines import Shader
from vkrunner.planning.tools import Tools
from vkrunner.planning.validation import validate

HEADS = {
    "VERT": "VERT",
    "TESS_CTRL": "TESS_CTRL PROPERTY TCS_VERTICES_OUT 3",
    "TESS_EVAL": "TESS_EVAL PROPERTY TES_PRIM_MODE TRIANGLES",
    "GEOM": "GEOM PROPERTY GS_INPUT_PRIMITIVE LINES PROPERTY GS_OUTPUT_PRIMITIVE POINTS",
    "FRAG": "FRAG",
}
SHARED = "DCL TEMP[0] DCL ADDR[0] DCL BUFFER[0] DCL SAMP[0] IMM UINT32 {0, 1, 2, 9}"
ERRORS = [
    ("VERT", "DCL OUT[0], ^EDGEFLAG", "EDGEFLAG cannot be translated: Vulkan has no edge flags"),
    ("VERT", "DCL OUT[0], ^CLIPVERTEX", "CLIPVERTEX cannot be translated"),
    ("VERT", "PROPERTY ^VS_WINDOW_SPACE_POSITION 1", "VS_WINDOW_SPACE_POSITION cannot be translated"),
    ("TESS_CTRL", "DCL SV[0], ^TESS_DEFAULT_OUTER_LEVEL", "TESS_DEFAULT_OUTER_LEVEL cannot be translated"),
    ("FRAG", "^SAMPLE_POS TEMP[0], SAMP[0], IMM[0]", "SAMPLE_POS cannot be translated"),
    ("GEOM", "DCL OUT[0], GENERIC[0], ^STREAM(0, 1, 0, 0)", "several streams for one register"),
    ("VERT", "DCL ^OUT[0]", "OUT needs a semantic"),
    ("VERT", "DCL OUT[0], ^POSITON", "did you mean POSITION?"),
    ("VERT", "DCL SV[0], ^FACE", "FACE is not a system value of a VERT program"),
    ("VERT", "DCL OUT[0], ^PATCH[0]", "PATCH is not an output of a VERT program"),
    ("VERT", "DCL OUT[0..2], ^COLOR", "the index of COLOR must be below 2"),
    ("VERT", "DCL OUT[0], FOG DCL OUT[1], ^FOG", "OUT[0] is already FOG[0]"),
    ("VERT", "DCL OUT[0], FOG DCL ^OUT[0], COLOR", "OUT[0] is already declared"),
    (
        "VERT",
        "DCL OUT[0], COLOR DCL ^OUT[1], GENERIC[24]",
        "COLOR[0] and GENERIC[24] are both at location 24",
    ),
    ("VERT", "DCL IN[0] MOV ^IN[0], TEMP[0]", "MOV cannot write to IN"),
    ("VERT", "MOV TEMP[0], ^IN[3]", "IN[3] is not declared"),
    ("VERT", "DCL IN[0] MOV TEMP[0], ^IN[0][0]", "IN takes one index in a VERT program"),
    ("VERT", "^DDX TEMP[0], TEMP[0]", "DDX can only stand in a FRAG program"),
    ("VERT", "^BARRIER", "BARRIER can only stand in a COMP or TESS_CTRL program"),
    ("FRAG", "DCL OUT[0], ^GENERIC[0]", "GENERIC is not an output of a FRAG program"),
    ("FRAG", "DCL IN[0], FOG, ^SMOOTH", "unknown qualifier 'SMOOTH'"),
    ("FRAG", "PROPERTY FS_COORD_ORIGIN ^LEFT", "takes one of UPPER_LEFT (0), LOWER_LEFT (1)"),
    ("FRAG", "INTERP_CENTROID TEMP[0], ^IMM[0]", "takes an IN register that has a location"),
    ("FRAG", "FBFETCH TEMP[0], ^IMM[0]", "takes an OUT register that is a COLOR"),
    ("FRAG", "^LOAD TEMP[0], RLOCAL, IMM[0]", "a FRAG program has no shared memory"),
    ("GEOM", "DCL IN[][0], FOG MOV TEMP[0], ^IN[0]", "takes the index of a vertex first"),
    ("GEOM", "DCL IN[][0], FOG MOV TEMP[0], ^IN[2][0]", "numbered from 0 to 1"),
    ("GEOM", "^EMIT IMM[0].wwww", "takes its stream, 0 to 3, from an immediate"),
    ("GEOM", "PROPERTY GS_OUTPUT_PRIMITIVE ^TRIANGLES", "takes one of POINTS (0), LINE_STRIP (3)"),
]
# The code of a stage, and what its module must then contain.
FEATURES = [
    ("VERT", "DCL OUT[0], POSITION, INVARIANT", "Invariant"),
    ("VERT", "DCL OUT[0], LAYER PROPERTY LAYER_VIEWPORT_RELATIVE 1", "ViewportRelativeNV"),
    ("VERT", "TEX TEMP[0], TEMP[0], SAMP[0], 2D", "OpImageSampleExplicitLod"),
    ("VERT", "LOAD TEMP[0], BUFFER[0], IMM[0]", "NonWritable"),
    ("VERT", "MEMBAR IMM[0].wwww", "OpMemoryBarrier"),
    ("GEOM", "EMIT ENDPRIM EMIT", "OpEndPrimitive"),
    ("GEOM", "DCL OUT[0].xy, FOG, STREAM(2, 2, 0, 0) EMIT IMM[0].zzzz ENDPRIM IMM[0].zzzz", "Stream 2"),
    ("GEOM", "DCL IN[][0], PRIM_ID MOV TEMP[0], IN[0][0]", "PrimitiveId"),
    ("TESS_CTRL", "DCL OUT[][0..3], GENERIC[0] MOV OUT[1][ADDR[0].x], OUT[0][ADDR[0].y+1]", "OpSwitch"),
    ("TESS_EVAL", "PROPERTY TES_POINT_MODE 1", "PointSize"),
    ("TESS_EVAL", "PROPERTY TES_PRIM_MODE 1", "Isolines"),
    ("FRAG", "DCL OUT[0], POSITION PROPERTY FS_DEPTH_LAYOUT 2", "DepthGreater"),
    ("FRAG", "PROPERTY FS_EARLY_DEPTH_STENCIL 1", "EarlyFragmentTests"),
    ("FRAG", "PROPERTY FS_POST_DEPTH_COVERAGE 1", "PostDepthCoverage"),
    ("FRAG", "DCL IN[0], FOG, LINEAR, CENTROID MOV TEMP[0], IN[0]", "Centroid"),
    ("FRAG", "DCL IN[0], FOG, PERSPECTIVE, SAMPLE MOV TEMP[0], IN[0]", "SampleRateShading"),
    (
        "FRAG",
        "DCL IN[0..1], GENERIC[0], LINEAR INTERP_CENTROID TEMP[0], IN[ADDR[0].x]",
        "InterpolateAtCentroid",
    ),
    ("FRAG", "DCL OUT[0], COLOR[2] FBFETCH TEMP[0], OUT[0] FBFETCH OUT[0], OUT[0]", "InputAttachmentIndex 2"),
    ("FRAG", "TXB TEMP[0], TEMP[0], SAMP[0], SHADOW2D, IMM[0].yyy", "OpImageSampleDrefImplicitLod"),
    ("FRAG", "TEX TEMP[0], TEMP[0], SAMP[0], RECT", "OpImageSampleExplicitLod"),
    ("FRAG", "KIL TEMP[0] KILP", "OpKill"),
]


def text_of(stage, code):
    return f"{HEADS[stage]}\n{SHARED}\n{code}\nEND"


def valid_assembly(text, **options):
    binary = tgsi.translate(text, tgsi.Options(**options)).binary
    validate(Shader("main", "spirv", binary, Location("stage.tgsi")), binary, {}, Tools())
    return spvasm.disassemble(binary)


@pytest.mark.parametrize("version", [(1, 3), (1, 6)])
@pytest.mark.parametrize("stage", HEADS)
def test_every_built_in_is_valid(stage, version):
    of_a_vertex = OF_A_VERTEX if stage not in ("VERT", "FRAG") else {}
    code = ["BGNLOOP UIF TEMP[0] BRK ENDIF ENDLOOP"]
    for index, semantic in enumerate(SYSTEM_VALUES[stage]):
        code.append(f"DCL SV[{index}], {semantic} UADD TEMP[0], TEMP[0], SV[{index}]")
    for index, semantic in enumerate(of_a_vertex):
        code.append(f"DCL IN[][{index}], {semantic} UADD TEMP[0], TEMP[0], IN[1][{index}]")
    for index, semantic in enumerate(BUILT_IN_OUTPUTS[stage]):
        vertex = "[0]" if stage == "TESS_CTRL" and semantic in OF_A_VERTEX else ""
        code.append(f"DCL OUT[{index}], {semantic} MOV OUT{vertex}[{index}], TEMP[0]")
    assembly = valid_assembly(text_of(stage, "\n".join(code)), version=version, graphics_alarms=True)
    for built_in in (*SYSTEM_VALUES[stage].values(), *BUILT_IN_OUTPUTS[stage].values()):
        assert f"BuiltIn {built_in.name}" in assembly


@pytest.mark.parametrize(("stage", "code", "expected"), FEATURES, ids=[row[2] for row in FEATURES])
def test_feature(stage, code, expected):
    assert expected in valid_assembly(text_of(stage, code))


@pytest.mark.parametrize(("stage", "code", "message"), ERRORS, ids=[row[1] for row in ERRORS])
def test_error(stage, code, message):
    with pytest.raises(spvasm.Error) as raised:
        tgsi.translate(text_of(stage, code.replace("^", "")))
    assert message in raised.value.message
    assert (raised.value.line, raised.value.column) == (3, code.index("^") + 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("GEOM END", "needs PROPERTY GS_INPUT_PRIMITIVE"),
        ("TESS_EVAL END", "needs PROPERTY TES_PRIM_MODE"),
        ("TESS_CTRL PROPERTY TCS_VERTICES_OUT 33 END", "must be from 1 to 32"),
    ],
)
def test_a_stage_needs_its_properties(text, message):
    with pytest.raises(spvasm.Error, match=message):
        tgsi.translate(text)


def test_damaged_text_gives_an_error_or_a_valid_module():
    generator = random.Random(18)
    texts = [text_of(stage, code.replace("^", "")) for stage, code, _ in FEATURES + ERRORS]
    words = sorted({word for text in texts for word in text.split()})
    translated = 0
    for _ in range(1500):
        parts = generator.choice(texts).split(" ")
        parts[generator.randrange(len(parts))] = generator.choice(words)
        try:
            valid_assembly(" ".join(parts))
            translated += 1
        except spvasm.Error as error:
            assert error.line
    assert translated


def test_the_command_describes_the_interface(tmp_path, capfd):
    source = tmp_path / "in.tgsi"
    source.write_text("""FRAG
        PROPERTY FS_COORD_ORIGIN LOWER_LEFT PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1
        DCL IN[0], POSITION DCL IN[1], COLOR[1], COLOR DCL IN[2], GENERIC[3] DCL OUT[0], COLOR DCL CONST[0][0]
        ADD OUT[0], IN[0], CONST[0][0] MAD OUT[0], OUT[0], IN[1], IN[2] END""")
    command = ["tgsi", str(source), "-o", str(tmp_path / "out.spv"), "--attachments", "vec4,uvec4"]
    assert main([*command, "--location", "IN[2]=0", "--type", "IN[2]=ivec2"]) == 0
    assert capfd.readouterr().out.splitlines() == [
        "stage: FRAG",
        "input 0: IN[2], GENERIC[3], ivec2",
        "input 25: IN[1], COLOR[1], vec4",
        "output 0: OUT[0], COLOR[0], vec4",
        "output 1: OUT[0], COLOR[0], uvec4",
        "binding 0.1280: CONST[0], uniform buffer",
        "constant 3: height of the framebuffer, default 1",
    ]
    assert main([*command, "--location", "IN[0]=1"]) == 1
    assert "declares no IN[0] that has a location" in capfd.readouterr().err
