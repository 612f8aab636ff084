"""The examples in the manual run as they stand, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(found[1], id=f"{page.name}:{text.count(chr(10), 0, found.start()) + 1}")
        for page in PAGES
        for text in [page.read_text()]
        for found in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    ]


def test_the_examples_are_found():
    assert all(blocks(language) for language in ("yaml", "amber", "shader_test", "python", "sh"))


def run_case(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    command = [sys.executable, "-m", "vkrunner", "run", name, "--driver", "lavapipe"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    if "Mesa 22." in done.stdout and re.search("GL_EXT_(mesh_shader|ray_tracing)", text):
        # That lavapipe has neither. CI runs these examples on a newer one too.
        assert re.search("the device lacks (VK_EXT_mesh_shader|rayTracingPipeline)", done.stdout)
    else:
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("text", blocks("yaml"))
def test_yaml(text, tmp_path):
    if re.search("^steps:", text, re.MULTILINE):
        run_case(tmp_path, "example.yaml", text)
    elif include := re.search("^include: (.*)", text, re.MULTILINE):  # of the built-in suite
        (fragment,) = (ROOT / "cases").rglob(include[1])
        run_case(tmp_path, "example.yaml", text.replace(include[0], f"include: {fragment}"))
    else:
        assert isinstance(yaml.safe_load(text), dict)


@pytest.mark.parametrize("text", blocks("amber"))
def test_amber(text, tmp_path):
    run_case(tmp_path, "example.amber", text)


@pytest.mark.parametrize("text", blocks("shader_test"))
def test_vkscript(text, tmp_path):
    run_case(tmp_path, "example.shader_test", text)


@pytest.mark.parametrize("text", blocks("python"))
def test_python(text, tmp_path):
    done = subprocess.run([sys.executable, "-c", text], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("text", blocks("sh"))
def test_commands_use_options_that_exist(text):
    for line in re.split(r"\n| \| | && ", text.replace("\\\n", " ")):
        words = shlex.split(line, comments=True)
        if words[:1] in (["vkrunner"], ["spvasm"]):
            usage = subprocess.check_output([sys.executable, "-m", *words[:2], "--help"], text=True)
            options = {word.partition("=")[0] for word in words if word.startswith("--")}
            assert options <= set(re.findall(r"--[\w-]+", usage)), line
        elif words and words[0].startswith("tools/"):
            assert (ROOT / words[0]).exists(), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        headings = re.findall("^#+ (.*)", (page.parent / path if path else page).read_text(), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        assert not anchor or anchor in anchors, (path, anchor)
