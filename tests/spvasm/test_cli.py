import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

import spvasm
from spvasm.cli import main

COMMAND = [sys.executable, "-m", "spvasm"]
TEXT = "OpCapability Shader\n%7 = OpTypeVoid\n"
BINARY = spvasm.assemble(TEXT)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.spvasm").write_text(TEXT)
    Path("a.bin").write_bytes(BINARY)


def test_standard_streams():
    binary = subprocess.run([*COMMAND, "as", "-", "-o", "-"], input=TEXT.encode(), capture_output=True).stdout
    assert binary == BINARY
    done = subprocess.run([*COMMAND, "dis", "--no-header", "--no-indent"], input=binary, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"OpCapability Shader\n%void = OpTypeVoid\n")


def test_version(capfd):
    assert main(["--version"]) == 0
    assert capfd.readouterr().out.startswith("spvasm ")


def test_options_reach_the_assembler():
    assert main(["as", "a.spvasm", "--target-env=vulkan1.1", "--preserve-numeric-ids"]) == 0
    assert Path("out.spv").read_bytes() == spvasm.assemble(TEXT, "spv1.3", preserve_numeric_ids=True)


def test_options_reach_the_disassembler(capfd):
    assert main(["dis", "--raw-id", "a.bin", "--offsets", "--color"]) == 0
    assert capfd.readouterr().out == spvasm.disassemble(BINARY, raw_id=True, offsets=True, color=True)


def test_a_file_as_windows_saves_it():
    Path("a.spvasm").write_bytes(
        b"\xef\xbb\xbf; Version: 1.1\r\n; \xa9\r\n" + TEXT.replace("\n", "\r\n").encode()
    )
    assert main(["as", "a.spvasm", "-o", "a.spv"]) == 0
    assert Path("a.spv").read_bytes() == spvasm.assemble(TEXT, "spv1.1")


def test_an_empty_file_draws_a_warning(capfd):
    Path("a.spvasm").write_text("; nothing\n")
    assert main(["as", "a.spvasm"]) == 0
    assert capfd.readouterr().err == "a.spvasm: warning: it holds no instruction\n"


def test_a_bad_file_costs_the_others_nothing(capfd):
    Path("bad.spvasm").write_text("OpNop\n  OpCapability Shadr\n")
    Path("loose.spvasm").write_text("OpBranch %nowhere\n")
    Path("binary.spvasm").write_bytes(BINARY)
    files = ["missing.spvasm", "binary.spvasm", "loose.spvasm", "a.spvasm"]
    assert main(["as", "bad.spvasm", "--out-dir", "new/folder", *files]) == 1
    assert sorted(os.listdir("new/folder")) == ["a.spv", "loose.spv"]
    assert capfd.readouterr().err.splitlines() == [
        "bad.spvasm:2:16: error: unknown Capability 'Shadr'; did you mean Shader?",
        "    OpCapability Shadr",
        "                 ^",
        "missing.spvasm: error: cannot read it: No such file or directory",
        "binary.spvasm: error: this is a SPIR-V binary, not text; `spvasm dis` reads it",
        "loose.spvasm:1:10: warning: %nowhere is used but never defined",
        "  OpBranch %nowhere",
        "           ^",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "begin with a command"),
        ("as a.spvasm --raw-id", "unrecognized arguments: --raw-id"),
        ("as a.spvasm b.spvasm -o x.spv", "-o takes a single input"),
        ("as a.spvasm other/a.spvasm --out-dir out", "2 inputs would be written to out/a.spv"),
        ("as a.spvasm -o ./a.spvasm", "would overwrite an input"),
        ("dis a.bin --out-dir .", "./a.spvasm is not a disassembly"),
        ("as a.spvasm --target-env vulkan9", "invalid choice"),
    ],
)
def test_misuse_writes_nothing(arguments, message, capfd):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    assert message in capfd.readouterr().err
    assert sorted(os.listdir()) == ["a.bin", "a.spvasm"]
    assert Path("a.spvasm").read_text() == TEXT


@pytest.mark.parametrize("options", [[], ["--color"]])
def test_a_disassembly_is_replaced(options):
    assert main(["dis", "a.bin", "--out-dir", "listings", *options]) == 0
    assert main(["dis", "a.bin", "--out-dir", "listings", "--raw-id"]) == 0
    assert Path("listings/a.spvasm").read_text() == spvasm.disassemble(BINARY, raw_id=True)


def test_a_truncated_binary_is_printed_and_fails(capfd):
    Path("a.bin").write_bytes(BINARY[:-4])
    assert main(["dis", "a.bin"]) == 1
    out, err = capfd.readouterr()
    assert "OpCapability Shader" in out
    assert "; error: byte 0x1c" in out
    assert err.startswith("a.bin: error: byte 0x1c (word 0x00020013): the module ends after 1 of")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("as a.spvasm -o /dev/full", "/dev/full: error: cannot write it: No space left on device"),
        ("as a.spvasm --out-dir a.bin/x", "a.bin/x: error: cannot create the folder: Not a directory"),
        ("as /dev/zero", "/dev/zero: error: the input is larger than the limit of 128 MiB"),
        ("dis .", ".: error: cannot read it: Is a directory"),
    ],
)
def test_files_that_cannot_be_used(arguments, message, capfd):
    assert main(arguments.split()) == 1
    assert capfd.readouterr().err == message + "\n"


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "dis", "a.bin"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("options", "coloured"), [([], True), (["--no-color"], False)])
def test_colour_on_a_terminal(options, coloured, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, "dis", "a.bin", *options], stdout=terminal, check=True)
    assert (b"\x1b[34m" in os.read(screen, 4096)) == coloured
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("command", "program", "named"),
    [
        (
            "tgsi",
            "COMP\nDCL BUFFER[0]\nDCL TEMP[0]\nSTORE BUFFER[0].x, TEMP[0], TEMP[0]\nEND\n",
            "BUFFER[0]",
        ),
        ("cl", "kernel void fill(global int *target) { target[0] = 7; }", "target"),
    ],
)
def test_compilers_print_the_interface_apart_from_the_module(command, program, named, capfd):
    Path("program").write_text(program)
    assert main([command, "program"]) == 0
    assert named in capfd.readouterr().out
    assert main([command, "program", "-S"]) == 0
    out, err = capfd.readouterr()
    assert out == spvasm.disassemble(Path("out.spv").read_bytes())
    assert named in err


def test_lines_may_end_in_a_carriage_return_alone():
    Path("a.spvasm").write_bytes(f"; a comment\n{TEXT}".replace("\n", "\r").encode())
    assert main(["as", "a.spvasm", "-o", "a.spv"]) == 0
    assert Path("a.spv").read_bytes() == BINARY


BLOCK = """
    OpDecorate %v Binding 2 OpDecorate %n SpecId 5 OpName %n "count" OpMemberName %Block 0 "values"
    OpDecorate %array ArrayStride 16 OpMemberDecorate %Block 0 Offset 32
    %uint = OpTypeInt 32 0 %n = OpSpecConstant %uint 2 %array = OpTypeArray %uint %n
    %Block = OpTypeStruct %array %pointer = OpTypePointer Uniform %Block %v = OpVariable %pointer Uniform"""


def test_reflection_as_text_and_as_json(capfd):
    Path("block.spvasm").write_text(BLOCK)
    assert main(["reflect", "block.spvasm"]) == 0
    assert capfd.readouterr().out.splitlines()[1:] == [
        "constant 5: uint32 count = 2",
        "set 0 binding 2: uniform_buffer",
        "  struct, 52 bytes",
        "      32  uint32 values[2], array stride 16",
    ]
    Path("block.spv").write_bytes(spvasm.assemble(BLOCK))
    assert main(["reflect", "block.spv", "--json", "--specialize", "5=7"]) == 0
    (member,) = json.loads(capfd.readouterr().out)["descriptors"][0]["block"]["members"]
    assert member["dimensions"] == [{"length": 7, "stride": 16}]
    assert main(["reflect", "block.spv", "--specialize", "6=7"]) == 1
    assert "no specialization constant with SpecId 6" in capfd.readouterr().err
