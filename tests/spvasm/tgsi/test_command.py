"""`spvasm tgsi`, and the interface that a translation describes."""

import pytest

import spvasm
from spvasm.cli import main
from vkrunner.errors import Location
from vkrunner.model.pipelines import Shader
from vkrunner.planning.tools import Tools
from vkrunner.planning.validation import validate

PROGRAM = """COMP
DCL SV[0], BLOCK_SIZE
DCL RES[0], 2D
DCL RES[1], 2D, RAW, WR
DCL CONST[2][0]
DCL TEMP[0]
BGNSUB
  LOAD TEMP[0], RES[0], SV[0]
  LOAD TEMP[0].x, RGLOBAL, TEMP[0]
  STORE SPACE, CONST[2][0], TEMP[0]
  STORE RES[1], SV[0], TEMP[0]
ENDSUB
"""


@pytest.fixture
def command(tmp_path, capfd):
    def run(*options):
        (tmp_path / "in.tgsi").write_text(PROGRAM)
        status = main(["tgsi", str(tmp_path / "in.tgsi"), "-o", str(tmp_path / "out"), *options])
        printed = capfd.readouterr()
        return status, printed.out + printed.err, status or (tmp_path / "out").read_bytes()

    return run


def test_what_is_not_given_becomes_a_specialization_constant(command):
    status, printed, binary = command("-DSPACE=RLOCAL")
    assert status == 0
    assert [line.partition(" (")[0] for line in printed.splitlines()] == [
        "schedule: direct",
        "binding 0.0: RES[0], storage image",
        "binding 0.1: RES[1], storage buffer",
        "binding 0.2: CONST[2], uniform buffer",
        "binding 0.3: GLOBAL 0, storage buffer",
        "binding 0.4: ALARM, storage buffer",
        "constant 0: block x, default 1",
        "constant 1: block y, default 1",
        "constant 2: block z, default 1",
        "constant 3: words of local memory, default 1024",
        "constant 4: bytes in a row of RES[1], default 4",
    ]
    (entry,) = spvasm.reflect(binary, {0: 16, 1: 2, 3: 10}).entry_points
    assert entry.local_size == (16, 2, 1)
    assert 40 <= entry.workgroup_memory < 60


def test_what_is_given_is_built_in(command):
    surfaces = ["--surface", "RES[0]=L8_UNORM:4x4", "--surface", "RES[1]=R32_FLOAT:16x4"]
    _, printed, binary = command("-DSPACE=RPRIVATE", "--private=64", "--block=8x2", "--lockstep", *surfaces)
    assert printed.startswith("schedule: lockstep\nblock: 8 x 2 x 1\nbinding 0.0: RES[0], storage buffer\n")
    assert not spvasm.reflect(binary).specialization


@pytest.mark.parametrize("environment", ["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3"])
@pytest.mark.parametrize("schedule", [[], ["--lockstep"]], ids=["direct", "lockstep"])
def test_assembly_is_valid_for_each_environment(command, environment, schedule):
    _, _, text = command("-S", "-DSPACE=RLOCAL", f"--target-env={environment}", *schedule)
    binary, version = spvasm.assemble(text.decode()), spvasm.target_version(environment)
    assert spvasm.reflect(binary).version == version
    validate(Shader("main", "spirv", binary, Location("out"), environment), binary, {}, Tools())


def test_an_error_in_a_macro_points_at_its_use(command):
    status, printed, _ = command("-DSPACE=RES[9]")
    assert status == 1
    assert "in.tgsi:10:9: error: RES[9] is not declared\n    STORE SPACE" in printed
