"""The parts of the model that the writers of scripts either write, or refuse with a reason of their own."""

from vkrunner.casefiles.common.coverage import Coverage
from vkrunner.model import pipelines, resources, steps
from vkrunner.model.case import Case

_CHECK = "where resource values relation tolerances mask alternatives"

SCRIPT_COVERAGE: Coverage = {
    Case: "where resources steps shaders samplers requires description lenient",
    resources.Resource: "name size where content shape texel_format handle element",
    resources.Shape: "format extent dimensions samples",
    resources.Sampler: "mag_filter min_filter address border min_lod max_lod normalized compare",
    pipelines.Shader: "name language source where target_env defines includes local_memory private_memory"
    " lockstep stage origins",
    pipelines.Stage: "kind shader entry specialization compile_options optimizations subgroup",
    pipelines.SubgroupControl: "full varying size",
    pipelines.Binding: "resource sampler kind offset size dynamic_offset",
    pipelines.Constant: "value",
    pipelines.LocalMemory: "size",
    pipelines.VertexInput: "location resource format offset stride per_instance",
    pipelines.Attachment: "resource",
    pipelines.Graphics: "size colors depth_stencil resolves vertex_inputs indices index_bytes viewport state",
    pipelines.Pipeline: "stages where bindings arguments block global_offset work_dim graphics",
    steps.Dispatch: "where pipeline groups push",
    steps.Draw: "where pipeline count first indexed instances first_instance push vertex_offset",
    steps.Clear: "where target color depth stencil",
    steps.Write: "where resource content",
    steps.Copy: "where source target",
    steps.Tolerance: "absolute relative ulp",
    steps.ExpectValues: f"{_CHECK} view first count member member_type",
    steps.ExpectPixels: f"{_CHECK} origin extent channels",
    steps.ExpectSimilar: "where resource other metric view count limit",
    steps.Capture: "where resource printed",  # left out, since it has no bearing on the status
    steps.Repeat: "where count steps",
}
