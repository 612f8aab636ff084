import json

import pytest

from vkrunner.errors import CaseError, Location
from vkrunner.files import take_noted_inputs
from vkrunner.model.includes import find_sources
from vkrunner.model.pipelines import Shader


def case(head, includes=None):
    source = f"#version 450\n{head}\nlayout(binding=0) buffer B {{ uint w; }};\nvoid main() {{ w = VALUE; }}"
    lines = "".join(f"      {line}\n" for line in source.split("\n"))
    return f"""\
shaders:
  main:
    includes: {json.dumps(includes or {})}
    glsl: |
{lines}
buffers: {{out: {{type: u32, count: 1}}}}
steps: [{{dispatch: {{groups: 1, bind: {{0: out}}}}}}, {{expect: {{of: out, equals: 7}}}}]
"""


GUARDED = '#ifndef {0}\n#define {0}\n#include "{1}.h"\n#define {2}\n#endif'


@pytest.mark.parametrize(
    ("head", "includes", "files"),
    [
        ('#include "v.h"', {"v.h": "#define VALUE 7"}, {"v.h": "#define VALUE 8"}),
        ("#include <v.h> // from disk", {}, {"v.h": b"\xef\xbb\xbf\r\n\t#define VALUE 7\r\n"}),
        (
            '#include "lib/a.h"',
            {},
            {"lib/a.h": '#include "v.h"', "lib/v.h": "#define VALUE 7", "v.h": "oops"},
        ),
        ('#if 0\n#include "absent.h"\n#endif\n#define VALUE 7', {}, {}),
        ('#include "v.h"\n#include "v.h"', {"v.h": "#pragma once\nconst uint VALUE = 7;"}, {}),
        ('/*\n#include "absent.h" */\n#define VALUE 7', {}, {}),
        (
            '#include "a.h"',
            {"a.h": GUARDED.format("A", "b", "VALUE 7"), "b.h": GUARDED.format("BH", "a", "C")},
            {},
        ),
    ],
)
def test_glsl_finds_its_includes(run_text, head, includes, files):
    outcome = run_text(case(head, includes), files=files)
    assert (outcome.status, outcome.message) == ("Pass", "")


@pytest.mark.parametrize(
    ("head", "includes", "message"),
    [
        ('#include "absent.h"', {}, "case.yaml:6: '#error' : cannot include"),
        ('#include "v.h"', {"v.h": "#define VALUE 7\nuint x = oops;"}, "v.h:2: 'oops' : undeclared"),
        ('#include "v.h"', {"v.h": "\n\n\n"}, "case.yaml:8: 'VALUE' : undeclared"),
        ('#include "v.h"', {"v.h": '#include "v.h"'}, "included in a loop"),
        (
            '#include "0.h"',
            {f"{n}.h": f'#include "{n + 1}.h"\n' * 2 for n in range(40)},
            "comes to more than",
        ),
        ('#include "v.h"', {"v.h": f"#define X(a) a+a+a+a+a+a+a+a\n{'X(' * 12}1{')' * 12}"}, "macros expand"),
    ],
)
def test_a_fault_is_placed_in_its_own_file(run_text, head, includes, message):
    outcome = run_text(case(head, includes))
    assert outcome.status == "Error"
    assert message in outcome.message


def test_an_edited_include_is_read_again_and_noted(run_text, tmp_path):
    for value, status in ((7, "Pass"), (7, "Pass"), (8, "Fail")):
        take_noted_inputs()
        assert run_text(case('#include "v.h"'), files={"v.h": f"#define VALUE {value}"}).status == status
        assert str(tmp_path / "v.h") in take_noted_inputs()


def test_files_from_disk_get_the_keys_under_which_includes_would_supply_them(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/a.h").write_text('#include "b.h"')
    (tmp_path / "lib/b.h").write_text("b")
    shader = Shader("s", "opencl", '#define NAME "lib/a.h"\n#include NAME', Location(str(tmp_path / "s.cl")))
    assert list(find_sources(shader)) == ["", "lib/a.h", "lib/b.h"]


def test_the_number_of_files_has_a_limit():
    includes = {f"{number}.h": f'#include "{number + 1}.h"' for number in range(1002)}
    with pytest.raises(CaseError, match="more than 1000 files"):
        find_sources(Shader("s", "glsl", '#include "0.h"', Location("s.comp"), includes=includes))


@pytest.mark.parametrize(
    "lines",
    [
        '# /* why */ include "k.h"',
        '#include \\\n  "k.h"',
        '??=include "k.h"',
        '#include "names.h"\n#include "by_macro.h"',
        "#define QUOTED(name) #name\n#include QUOTED(k.h)",
    ],
)
def test_an_edited_include_is_noticed_however_it_is_spelled(run_text, tmp_path, lines):
    (tmp_path / "names.h").write_text('#define HEADER "k.h"\n')
    (tmp_path / "by_macro.h").write_text("#include HEADER\n")
    source = f"{lines}\nkernel void k(global uint *out) {{ *out = K; }}"
    text = f"""shaders: {{main: {{opencl: {json.dumps(source)}}}}}
buffers: {{out: {{type: u32, count: 1}}}}
steps: [dispatch: {{groups: 1, block: [1], args: [out]}}, expect: {{of: out, equals: 1}}]"""
    for value, status in ((1, "Pass"), (2, "Fail")):
        (tmp_path / "k.h").write_text(f"#define K {value}\n")
        assert run_text(text).status == status
