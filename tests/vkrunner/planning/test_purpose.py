"""A case that tests nothing is an Error."""

import pytest

COMPUTE = """
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Out { uint results[]; };
      layout(binding = 1) buffer In { uint inputs[]; };
      layout(binding = 2) uniform Gain { uint gain; };
      void main() { results[0] = inputs[0] * gain; }
buffers:
  results: {type: u32, init: [1]}
  inputs: {type: u32, init: [1]}
  gain: {type: u32, init: [1]}
"""
RUN = "dispatch: {shader: main, groups: [1], bind: {0: results, 1: inputs, 2: gain}}"
CHECK = "expect: {of: results, equals: 1}"


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (f"{RUN}, {CHECK}", ""),
        (f"{RUN}, copy: {{from: results, to: gain}}, expect: {{of: gain, equals: 1}}", ""),
        (f"{RUN}, expect: {{of: inputs, same_as: results}}", ""),
        (f"{RUN}, {RUN.replace('[1]', '[1, 0]')}, {CHECK}", "has no workgroups"),
        (f"write: {{to: results, values: 1}}, {CHECK}", "no step runs the shader 'main'"),
        (f"{RUN}, write: {{to: results, values: 1}}, {CHECK}", "tests nothing"),
        (f"{RUN}, expect: {{of: gain, equals: 1}}", "tests nothing"),
        (f"{RUN}, expect: {{of: inputs, equals: 1}}", "tests nothing"),
        (f"{RUN}, copy: {{from: inputs, to: results}}, {CHECK}", "tests nothing"),
        (f"write: {{to: results, values: 1}}, {CHECK}, {RUN}", "tests nothing"),
        (f"repeat: {{count: 2, steps: [{CHECK}, {RUN}]}}", ""),
    ],
)
def test_dispatches(run_text, steps, message):
    outcome = run_text(f"{COMPUTE}steps: [{steps}]")
    assert outcome.status == ("Error" if message else "Pass")
    assert message in outcome.message


@pytest.mark.parametrize(
    ("keys", "message"),
    [("count: 3", ""), ("count: 0", "0 vertices"), ("count: 2", "takes 3"), ("instances: 0", "no instances")],
)
def test_draws(run_text, keys, message):
    outcome = run_text(f"""
shaders:
  main:
    glsl: "#version 450\\nlayout(location = 0) out vec4 color; void main() {{ color = vec4(0); }}"
buffers: {{corners: {{type: vec4, init: [[0, 0, 0, 1], [1, 0, 0, 1], [0, 1, 0, 1]]}}}}
images: {{picture: {{format: R8G8B8A8_UNORM, size: [4, 4], init: 0}}}}
steps:
  - draw: {{fragment: main, color: picture, attributes: [corners], {keys}}}
  - expect: {{of: picture, equals: 0}}
""")
    assert outcome.status == ("Error" if message else "Pass")
    assert message in outcome.message
