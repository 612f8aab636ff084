"""The `spvasm` command."""

import argparse
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import spvasm
from spvasm.binary import HEADER_WORDS, is_binary
from spvasm.errors import MAX_BYTES, BinaryError, Error, too_large

STREAM = "-"
_COMMANDS = {
    "as": "assemble SPIR-V, as spirv-as does",
    "dis": "disassemble SPIR-V, as spirv-dis does",
    "reflect": "show what a module asks of the program that runs it",
    "tgsi": "translate a TGSI program of any stage to SPIR-V",
    "cl": "compile OpenCL C to SPIR-V for Vulkan",
}
_COMPILERS = {"tgsi": "spvasm.tgsi.command", "cl": "spvasm.opencl.command"}
_LISTING_HEADER = re.compile(rb"(\x1b\[[\d;]*m)?; SPIR-V\n; Version: ")  # perhaps in colour


def _add_assembler_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target-env",
        metavar="ENV",
        choices=spvasm.TARGET_ENVS,
        help="spv1.0 to spv1.6, vulkan1.0 to vulkan1.4, and spirv-as's others "
        "(default: the file's '; Version:' comment, else the latest)",
    )
    parser.add_argument("--preserve-numeric-ids", action="store_true", help="give %%7 the number 7")


def _add_disassembler_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--raw-id", action="store_true", help="show ids as numbers, not by friendly names")
    parser.add_argument("--no-header", action="store_true", help="leave out the comments at the top")
    parser.add_argument("--no-indent", action="store_true", help="do not line up the opcodes")
    parser.add_argument("--offsets", action="store_true", help="show each instruction's byte offset")
    parser.add_argument("--color", action=argparse.BooleanOptionalAction, help="default: on a terminal")


def _specialization(text: str) -> tuple[int, int]:
    spec_id, _, bits = text.partition("=")
    try:
        return int(spec_id), int(bits, 0)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected ID=INTEGER, such as 3=64, not {text!r}") from None


def _add_reflection_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(out_dir=None)
    parser.add_argument("-o", dest="output", metavar="FILE", help="default: standard output")
    parser.add_argument("--json", action="store_true", help="one line of JSON for each module")
    parser.add_argument(
        "--specialize",
        action="append",
        default=[],
        type=_specialization,
        metavar="ID=INTEGER",
        help="give sizes as they are with this value of a specialization constant",
    )


def _parser(command: str | None) -> argparse.ArgumentParser:
    """Only `command` gets its options, so that no other compiler is imported."""
    top = argparse.ArgumentParser(prog="spvasm", description="SPIR-V assembler, disassembler and compilers.")
    top.add_argument("--version", action="store_true", help="show the version and exit")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        parser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name != command:
            continue
        parser.set_defaults(assembly=name in ("dis", "reflect"), parser=parser)
        parser.add_argument("files", nargs="*", metavar="FILE", help="- or none for standard input")
        if name == "reflect":
            _add_reflection_options(parser)
            continue
        output = parser.add_mutually_exclusive_group()
        output.add_argument(
            "-o",
            dest="output",
            metavar="FILE",
            help="- for standard output, where text goes by default; a binary goes to out.spv",
        )
        output.add_argument(
            "--out-dir",
            metavar="DIR",
            help="write NAME.spv or NAME.spvasm here for each input; several binaries go to . by default",
        )
        if name in _COMPILERS:
            parser.add_argument(
                "-S", dest="assembly", action="store_true", help="write assembly, not a binary"
            )
            import_module(_COMPILERS[name]).add_arguments(parser)
        else:
            (_add_assembler_options if name == "as" else _add_disassembler_options)(parser)
    return top


def _destinations(sources: list[str], args: argparse.Namespace) -> list[str]:
    """Where each input's result goes. No result may land on another, on an input or on a source."""
    if args.output is not None and len(sources) > 1:
        args.parser.error(
            "-o takes a single input" + ("" if "json" in args else "; use --out-dir for several")
        )
    if args.out_dir is None and args.assembly:
        destinations = [args.output or STREAM] * len(sources)
    elif args.out_dir is None and len(sources) == 1:
        destinations = [args.output or "out.spv"]
    else:
        stems = ["out" if source == STREAM else Path(source).stem for source in sources]
        suffix = ".spvasm" if args.assembly else ".spv"
        destinations = [os.path.join(args.out_dir or "", stem + suffix) for stem in stems]
    inputs = {_identity(source) for source in sources if source != STREAM} - {None}
    for destination, count in Counter(destinations).items():
        if destination != STREAM and count > 1:
            args.parser.error(f"{count} inputs would be written to {destination}")
        if destination != STREAM and _identity(destination) in inputs:
            args.parser.error(f"the output {destination} would overwrite an input")
        if args.assembly and args.out_dir is not None and _is_written_by_hand(destination):
            args.parser.error(f"{destination} is not a disassembly; to replace it, name it with -o")
    return destinations


def _is_written_by_hand(path: str) -> bool:
    """Whether there is a file that does not begin as a disassembly does."""
    if not os.path.isfile(path):
        return False
    with suppress(OSError), open(path, "rb") as file:
        return not _LISTING_HEADER.match(file.read(100))
    return True


def _identity(path: str) -> tuple[int, int] | None:
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _read(source: str) -> bytes:
    chunks: list[bytes] = []
    with open(0 if source == STREAM else source, "rb", closefd=source != STREAM) as file:
        while chunk := file.read(1 << 20):
            chunks.append(chunk)
            if len(chunks) > MAX_BYTES >> 20:
                raise too_large()
    return b"".join(chunks)


def _write(destination: str, result: bytes | str) -> None:
    data = result.encode("utf-8", "surrogateescape") if isinstance(result, str) else result
    try:
        with open(1 if destination == STREAM else destination, "wb", closefd=destination != STREAM) as file:
            file.write(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if destination == STREAM else destination
        raise Error(f"cannot write it: {error.strerror}", file=name) from None


def _report(severity: str, error: Error, source: str) -> None:
    file = error.file or ("<stdin>" if source == STREAM else source)
    place = ":".join(str(part) for part in (file, error.line, error.column) if part is not None)
    print(f"{place}: {severity}: {error.message}{error.excerpt()}", file=sys.stderr)


def _text(data: bytes) -> str:
    if is_binary(data):
        raise Error("this is a SPIR-V binary, not text; `spvasm dis` reads it")
    text = data.decode("utf-8-sig", "surrogateescape")
    # Beside newlines a carriage return stays, since one inside a string is part of the module.
    return text if "\n" in text else text.replace("\r", "\n")


def _assemble(source: str, destination: str, args: argparse.Namespace) -> None:
    binary = spvasm.assemble(
        _text(_read(source)),
        args.target_env,
        preserve_numeric_ids=args.preserve_numeric_ids,
        on_warning=lambda warning: _report("warning", warning, source),
    )
    if len(binary) == 4 * HEADER_WORDS:
        _report("warning", Error("it holds no instruction"), source)
    _write(destination, binary)


def _disassemble(source: str, destination: str, args: argparse.Namespace) -> None:
    on_terminal = destination == STREAM and os.isatty(1) and not os.environ.get("NO_COLOR")
    try:
        listing = spvasm.disassemble(
            _read(source),
            raw_id=args.raw_id,
            header=not args.no_header,
            indent=not args.no_indent,
            offsets=args.offsets,
            color=on_terminal if args.color is None else args.color,
        )
    except BinaryError as error:
        if error.listing:
            _write(destination, error.listing)
        raise
    _write(destination, listing)


def _reflect(source: str, destination: str, args: argparse.Namespace) -> None:
    from spvasm.reflection.report import as_json, as_text

    data = _read(source)
    if not is_binary(data):
        data = spvasm.assemble(_text(data), on_warning=lambda warning: _report("warning", warning, source))
    reflection = spvasm.reflect(data, dict(args.specialize))
    for spec_id, _ in args.specialize:
        if spec_id not in reflection.specialization:
            raise Error(f"it has no specialization constant with SpecId {spec_id}")
    heading = f"{source}:\n" if len(args.files) > 1 else ""
    _write(destination, as_json(reflection, source) if args.json else heading + as_text(reflection))


def _compile(source: str, destination: str, args: argparse.Namespace) -> None:
    path = None if source == STREAM else Path(source)
    binary, interface = import_module(_COMPILERS[args.command]).compile_text(_text(_read(source)), path, args)
    _write(destination, spvasm.disassemble(binary) if args.assembly else binary)
    report = (f"{source}:\n" if len(args.files) > 1 else "") + interface.rstrip("\n") + "\n"
    if destination == STREAM:
        sys.stderr.write(report)
    else:
        _write(STREAM, report)


def _run(args: argparse.Namespace) -> int:
    """One bad file costs the others nothing."""
    convert: Callable[[str, str, argparse.Namespace], None]
    convert = {"as": _assemble, "dis": _disassemble, "reflect": _reflect}.get(args.command, _compile)
    sources = args.files or [STREAM]
    destinations = _destinations(sources, args)
    status = 0
    if args.out_dir:
        try:
            os.makedirs(args.out_dir, exist_ok=True)
        except OSError as error:
            _report("error", Error(f"cannot create the folder: {error.strerror}"), args.out_dir)
            return 1
    for source, destination in zip(sources, destinations, strict=True):
        try:
            convert(source, destination, args)
            continue
        except Error as error:
            _report("error", error, source)
        except BrokenPipeError:
            return 141  # as if ended by SIGPIPE, and as quietly
        except OSError as error:
            _report("error", Error(f"cannot read it: {error.strerror}"), source)
        except MemoryError:
            _report("error", Error("out of memory"), source)
        status = 1
    return status


def _version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("vkrunner")
    except PackageNotFoundError:
        return "(run from a checkout)"


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = _parser(argv[0] if argv else None)
    args, later = parser.parse_known_args(argv)
    if args.version:
        print(f"spvasm {_version()}")
        return 0
    if "files" not in args:
        parser.error(f"begin with a command: {', '.join(_COMMANDS)}")
    # argparse stops taking files at the first option after them.
    if unknown := [word for word in later if word.startswith("-") and word != STREAM]:
        args.parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    args.files += later
    try:
        return _run(args)
    except KeyboardInterrupt:
        return 130  # as if ended by SIGINT
