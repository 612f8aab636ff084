"""Scripts that run on a driver. Each passes, and fails once its last expected value is changed."""

import re
from pathlib import Path

import pytest

import spvasm
from vkrunner.casefiles.amber.loader import load_amber
from vkrunner.errors import CaseError
from vkrunner.model.pipelines import Binding, Constant, SubgroupControl
from vkrunner.model.steps import Draw

ADD = """
SHADER compute add GLSL
#version 450
layout(constant_id = 3) const int SCALE = 1;
layout(push_constant) uniform Push { int amount; };
layout(binding = 0) buffer Data { int total; };
void main() { total += SCALE * amount; }
END
BUFFER sum DATA_TYPE int32 SIZE 256 FILL 0
BUFFER five DATA_TYPE int32 DATA 5 END
PIPELINE compute plain
  ATTACH add
  BIND BUFFER sum AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER five AS push_constant
END
"""

PAINT = """
SHADER vertex through PASSTHROUGH
SHADER fragment paint GLSL
#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(0.2, 0.4, 0, 1); }
END
PIPELINE graphics base
  ATTACH through
  ATTACH paint
  FRAMEBUFFER_SIZE 8 8
END
"""

SCRIPTS = {
    "repeat and derive": ADD
    + """
        DERIVE_PIPELINE tenfold FROM plain
          ATTACH add SPECIALIZE 3 AS int32 -10
        END
        REPEAT 3
          RUN TIMED_EXECUTION plain 1 1 1
        END
        RUN tenfold 1 1 1
        EXPECT sum IDX 0 EQ -35""",
    "offsets": ADD
    + """
        DERIVE_PIPELINE further FROM plain
          BIND BUFFER sum AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 256 \\
            DESCRIPTOR_OFFSET 512 DESCRIPTOR_RANGE -1
          SHADER_OPTIMIZATION add
            --merge-return -O
          END
        END
        RUN further 1 1 1
        EXPECT sum IDX 0 EQ 0
        EXPECT sum IDX 768 EQ 5""",
    "copy": ADD
    + """
        BUFFER before FORMAT R32_SINT
        RUN plain 1 1 1
        COPY sum TO before
        RUN plain 1 1 1
        EXPECT before IDX 0 EQ 5""",
    "arrays, samplers and texels": """
        VIRTUAL_FILE "gather.comp"
        #version 450
        layout(binding = 0) uniform sampler2D pictures[2];
        layout(binding = 1) uniform usamplerBuffer texels;
        layout(set = 1, binding = 0, r32f) uniform image1D row;
        void main() {
          imageStore(row, 0, textureLod(pictures[1], vec2(0.75, 0.5), 0));
          imageStore(row, 1, textureLod(pictures[0], vec2(2, 0.5), 0));
          imageStore(row, 2, texelFetch(texels, 1).gggg);
        }
        END
        SHADER compute gather GLSL VIRTUAL_FILE "gather.comp"
        IMAGE left DATA_TYPE float DIM_2D WIDTH 2 HEIGHT 1 FILL 3
        IMAGE right DATA_TYPE float DIM_2D WIDTH 2 HEIGHT 1 SERIES_FROM 6 INC_BY 1
        IMAGE row FORMAT R32_SFLOAT DIM_1D WIDTH 3
        BUFFER texels DATA_TYPE R8G8_UINT DATA 1 2 3 4 END
        SAMPLER bordered ADDRESS_MODE_U clamp_to_border BORDER_COLOR float_opaque_white
        PIPELINE compute p
          ATTACH gather
          BIND BUFFER_ARRAY left right AS combined_image_sampler SAMPLER bordered DESCRIPTOR_SET 0 BINDING 0
          BIND BUFFER texels AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 1
          BIND BUFFER row AS storage_image DESCRIPTOR_SET 1 BINDING 0
        END
        RUN p 1 1 1
        EXPECT row IDX 0 EQ 7 1 4""",
    "rectangles on the default framebuffer": PAINT
    + """
        CLEAR_COLOR base 0 0 255 255
        CLEAR base
        RUN base DRAW_RECT POS 0 0 SIZE 2 8
        RUN base DRAW_RECT POS 6 0 SIZE 2 8
        RUN base DRAW_GRID POS 2 4 SIZE 4 4 CELLS 3 2
        EXPECT framebuffer IDX 0 0 SIZE 2 8 EQ_RGB 51 102 0
        EXPECT framebuffer IDX 6 0 SIZE 2 8 EQ_RGB 51 102 0
        EXPECT framebuffer IDX 2 4 SIZE 4 4 EQ_RGB 51 102 0
        EXPECT framebuffer IDX 2 0 SIZE 4 4 EQ_RGBA 0 0 255 255""",
    "state carried round a loop": PAINT
    + """
        DERIVE_PIPELINE adding FROM base
          BLEND DST_COLOR_FACTOR one COLOR_OP add END
        END
        REPEAT 2
          CLEAR base
          CLEAR_COLOR base 0 0 9 0
        END
        REPEAT 2
          RUN adding DRAW_RECT POS 0 0 SIZE 4 8
          RUN adding DRAW_RECT POS 4 0 SIZE 4 8
        END
        EXPECT framebuffer IDX 0 0 SIZE 8 8 EQ_RGB 102 204 9""",
    "indices start at zero and are offset": PAINT
    + """
        BUFFER corners DATA_TYPE vec2<float> DATA 0 0  -1 -1  3 -1  -1 3 END
        BUFFER order DATA_TYPE uint16 DATA 0 1 2 0 END
        DERIVE_PIPELINE indexed FROM base
          VERTEX_DATA corners LOCATION 0
          INDEX_DATA order
          VIEWPORT 0 0 SIZE 4 8
        END
        RUN indexed DRAW_ARRAY AS TRIANGLE_LIST INDEXED START_IDX 1
        EXPECT framebuffer IDX 4 0 SIZE 4 8 EQ_RGB 0 0 0
        EXPECT framebuffer IDX 0 0 SIZE 4 8 EQ_RGB 51 102 0""",
    "depth and stencil": PAINT
    + """
        BUFFER depth FORMAT D32_SFLOAT_S8_UINT
        DERIVE_PIPELINE marking FROM base
          BIND BUFFER depth AS depth_stencil
          VIEWPORT 0 0 SIZE 8 8 MIN_DEPTH 0.25
          DEPTH
            TEST on
            WRITE on
          END
          STENCIL front_and_back
            TEST on
            PASS_OP increment_and_clamp
          END
        END
        CLEAR_DEPTH marking 0.125
        CLEAR_STENCIL marking 6
        CLEAR marking
        RUN marking DRAW_RECT POS 0 0 SIZE 1 1
        EXPECT depth IDX 0 EQ 0.25 7 0.125 6""",
    "resolve": PAINT
    + """
        BUFFER samples FORMAT R8G8B8A8_UNORM SAMPLES 4
        BUFFER resolved FORMAT R8G8B8A8_UNORM
        DERIVE_PIPELINE smooth FROM base
          BIND BUFFER samples AS color LOCATION 0
          BIND BUFFER resolved AS resolve
        END
        CLEAR smooth
        RUN smooth DRAW_RECT POS 0 0 SIZE 8 8
        EXPECT resolved IDX 0 0 SIZE 8 8 EQ_RGB 51 102 0""",
}


def load(text):
    return load_amber(f"#!amber\n{text}", Path("case.amber"))


@pytest.mark.parametrize("name", SCRIPTS)
def test_script(run_text, name):
    outcome = run_text(f"#!amber\n{SCRIPTS[name]}", ".amber")
    assert (outcome.status, outcome.message) == ("Pass", "")
    assert run_text("#!amber\n" + re.sub(r"\d+$", "77", SCRIPTS[name]), ".amber").status == "Fail"


def test_a_file_as_windows_saves_it(run_text):
    text = "\ufeff#!amber\n" + SCRIPTS["offsets"].replace(" ", "\t")
    assert run_text(text.replace("\n", "\r\n"), ".amber").status == "Pass"


def test_a_compile_error_has_the_scripts_line(run_text):
    outcome = run_text("#!amber" + ADD.replace("+= SCALE", "+= SCAL") + "RUN plain 1 1 1", ".amber")
    assert outcome.status == "Error"
    assert "case.amber:7" in outcome.message


def test_an_attached_shader_must_compile_even_if_it_never_runs(run_text):
    assert run_text("#!amber" + ADD, ".amber").status == "Pass"
    assert run_text("#!amber" + ADD.replace("+= SCALE", "+= SCAL"), ".amber").status == "Error"


def test_hex_is_the_modules_bytes():
    binary = spvasm.assemble("OpCapability Shader", target_env="spv1.0")
    text = f"SHADER compute s SPIRV-HEX\n{binary.hex(' ')}\nEND\nPIPELINE compute p\nATTACH s\nEND"
    assert load(text).shaders[0].source == binary


def test_rectangles_share_one_pipeline():
    case = load(PAINT + "".join(f"RUN base DRAW_RECT POS {x} 0 SIZE 1 1\n" for x in range(8)))
    assert len({step.pipeline for step in case.steps if isinstance(step, Draw)}) == 1


def test_kernel_arguments_and_stage_settings():
    (step,) = load("""
        SHADER compute k OPENCL-C
        kernel void fill(global int *out, short value, sampler_t how) {}
        END
        BUFFER a DATA_TYPE int32 DATA 0 END
        SAMPLER s
        PIPELINE compute p
          ATTACH k ENTRY_POINT fill
          COMPILE_OPTIONS k
            -pod-ubo -DX=1
          END
          SUBGROUP k
            FULLY_POPULATED on
            REQUIRED_SIZE MAX
          END
          BIND BUFFER a KERNEL ARG_NAME out
          SET KERNEL ARG_NUMBER 1 AS int16 -2
          BIND SAMPLER s KERNEL ARG_NAME how
        END
        RUN p 1 1 1""").steps
    (stage,) = step.pipeline.stages
    assert (stage.entry, stage.compile_options) == ("fill", ("-pod-ubo", "-DX=1"))
    assert stage.subgroup == SubgroupControl(full=True, size="max")
    assert step.pipeline.arguments == {
        "out": (Binding("a"),),
        1: Constant(b"\xfe\xff"),
        "how": (Binding(sampler="s", kind="sampler"),),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ADD + "RUN plain 1 1", "expected a number of workgroups after '1'"),
        (ADD + "CLEAR plain", "CLEAR needs a graphics pipeline"),
        (ADD + "REPEAT 2\nREPEAT 2\nEND", "unknown command 'REPEAT'"),
        (ADD + "PIPELINE graphics g\nATTACH add\nEND", "does not belong in a graphics pipeline"),
        (PAINT + "CLEAR_DEPTH base 1.0", "has no depth_stencil attachment"),
        (PAINT + "RUN base DRAW_GRID POS 0 0 SIZE 8 8 CELLS 2000 2000", "the number of rows"),
        (PAINT + "DERIVE_PIPELINE d FROM base\nFRAMEBUFFER_SIZE 4 4\nEND", "the same FRAMEBUFFER_SIZE"),
        (
            PAINT + "BUFFER v DATA_TYPE vec2<float> SIZE 3 FILL 0\nDERIVE_PIPELINE d FROM base\n"
            "VERTEX_DATA v LOCATION 0\nEND\nRUN d DRAW_ARRAY AS POINT_LIST START_IDX 1 COUNT 3",
            "past the 3 elements of v",
        ),
    ],
)
def test_errors(text, message):
    with pytest.raises(CaseError, match=message):
        load(text)
