"""Takes each stage of a case from its source to a module that the device may be given."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from vkrunner.errors import CaseError, DriverError, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.log import PrintFormat
from vkrunner.model.pipelines import Pipeline, Shader, Slot, Stage
from vkrunner.model.places import locate
from vkrunner.model.plan import Offer
from vkrunner.model.program import LinkedStage
from vkrunner.model.settings import Settings
from vkrunner.planning import requirements, spirv_tools
from vkrunner.planning.compiled import CompiledStage, Target
from vkrunner.planning.environments import validation_rules, with_default_target
from vkrunner.planning.modules import compiler_for, link_module, reflect, with_binary
from vkrunner.planning.requirements import Need
from vkrunner.planning.runtime.plain import is_plain
from vkrunner.planning.tools import Tools
from vkrunner.planning.validation import validate

_OTHER_TARGETS = ("vulkan1.1", "vulkan1.2", "vulkan1.3")


class Preparation:
    def __init__(self, case: Case, offer: Offer, settings: Settings, literal: bool) -> None:
        self._case, self._offer, self._settings = case, offer, settings
        self._target = Target(literal, offer.supported, Tools(settings.tools))
        self._accepted: set[bytes] = set()
        self.modules: dict[str, bytes] = {}  # all that compiled, even if planning then fails
        self.tools = self._target.tools.used
        self.extras: set[str] = set()  # what the device must have enabled
        self.print_formats: tuple[PrintFormat, ...] = ()

    def require(self, needs: Iterable[Need]) -> None:
        """Raises NotSupported for a need that the device does not meet."""
        for need in needs:
            self.extras |= self._offer.require(*need)

    def compile(self, stage: Stage, pipeline: Pipeline) -> CompiledStage:
        """Compile a stage, and check its module apart from how the pipeline uses it."""
        try:
            compiled = self._translate(stage, pipeline)
            self._accept(stage, compiled.binary)
        except CaseError as error:
            if target_env := self._mending_target(stage, pipeline, error):
                advice = f"It is valid for {target_env}: make that its target_env, or give --target-env"
                raise CaseError(f"{error.message}\n{advice} {target_env}", error.where) from None
            raise
        return compiled

    def check_unused(self, shader: Shader) -> None:
        """A script may test no more than that a shader compiles. What it would need of a device is moot."""
        stage = Stage(shader.stage or "compute", shader)
        pipeline = Pipeline((stage,), shader.where)
        with suppress(NotSupported):
            if shader.stage and not LANGUAGES[shader.language].takes_arguments:
                self.compile(stage, pipeline)
            elif shader.language == "spirv":
                self._translate(stage, pipeline)

    def link(self, stage: Stage, compiled: CompiledStage, pipeline: Pipeline) -> LinkedStage:
        binary = self._optimized(stage, compiled.binary, pipeline) if stage.optimizations else compiled.binary
        module = link_module(stage, compiled, binary, pipeline.where)
        if module.specialization and self._settings.validate_modules:
            self._validate_specialized(module, pipeline)
        if "CooperativeMatrixKHR" in module.reflection.capabilities and not self._target.literal:
            module = _with_full_subgroups(module)
        self.require(requirements.implied_needs(module))
        if "VK_KHR_portability_subset" in self._target.supported:
            self.require(requirements.portability_needs(module))
        if not is_plain(module, self._target.supported):
            from vkrunner.planning.runtime.rules import check_stage

            self.require(check_stage(module, self._offer, self._case, self._settings.validate_modules))
        return module

    def printing(self, module: LinkedStage, slot: Slot) -> LinkedStage:
        """The module, made to print into the log at `slot` if it has DebugPrintf instructions."""
        from vkrunner.planning.printing import instrument

        stage = module.stage
        try:
            binary, formats = instrument(module.binary, slot, len(self.print_formats))
        except CaseError as error:
            raise CaseError(error.message, locate(stage.shader, None)) from None
        if not formats:
            return module
        self.print_formats += formats
        self._accept(stage, binary, f"{stage.shader.name}.printing")
        module = with_binary(module, binary)
        self.require(requirements.implied_needs(module))
        return module

    def filtered(self, module: LinkedStage, pipeline: Pipeline) -> LinkedStage:
        """The module as the user's filter leaves it.

        It keeps its reflection, so a case may still bind what the filter found to be unused.
        """
        if not self._settings.module_filter:
            return module
        from vkrunner.planning.filtering import apply_filter

        name = module.stage.shader.name
        try:
            binary = apply_filter(self._settings.module_filter, module.binary, self._target.tools)
            self._accept(module.stage, binary, f"{name}.filtered")
            if module.entry.name not in [each.name for each in reflect(module.stage, binary).entry_points]:
                raise CaseError(f"it has lost the entry point '{module.entry.name}'")
        except CaseError as error:
            # The module was valid before, so the fault is the filter's.
            raise DriverError(
                f"the module filter spoilt shader '{name}': {error.message}", pipeline.where
            ) from None
        return module._replace(binary=binary, edited=True)

    def _translate(self, stage: Stage, pipeline: Pipeline) -> CompiledStage:
        compile_stage = compiler_for(stage.shader.language)
        return compile_stage(with_default_target(stage), pipeline, self._case, self._target)

    def _mending_target(self, stage: Stage, pipeline: Pipeline, error: CaseError) -> str | None:
        """Another target environment, for which the shader would compile and be valid."""
        is_about_versions = any(word in error.message.lower() for word in ("spir-v", "vulkan", "version"))
        if not is_about_versions or isinstance(stage.shader.source, bytes):
            return None
        for target_env in _OTHER_TARGETS:
            other = replace(stage, shader=replace(stage.shader, target_env=target_env))
            with suppress(CaseError, NotSupported):
                binary = self._translate(other, pipeline).binary
                validate(other.shader, binary, self._target.supported, self._target.tools)
                return target_env
        return None

    def _accept(self, stage: Stage, binary: bytes, label: str = "") -> None:
        if binary in self._accepted:
            return
        label = label or stage.shader.name
        self.modules[f"{label}.{len(self.modules)}" if label in self.modules else label] = binary
        try:
            reflection = reflect(stage, binary)
        except CaseError:
            self._validate(stage, binary)  # it says better what is wrong
            raise
        self.require(requirements.declared_needs(reflection))
        self._validate(stage, binary)
        self._accepted.add(binary)

    def _validate(self, stage: Stage, binary: bytes) -> None:
        if self._settings.validate_modules:
            features = validate(stage.shader, binary, self._target.supported, self._target.tools)
            self.require(Need((feature,), f"shader '{stage.shader.name}'") for feature in features)

    def _optimized(self, stage: Stage, binary: bytes, pipeline: Pipeline) -> bytes:
        result = spirv_tools.optimize(
            binary, validation_rules(binary), stage.optimizations, self._target.tools
        )
        if isinstance(result, str):
            raise CaseError(f"shader '{stage.shader.name}' was not optimized: {result}", pipeline.where)
        self._accept(stage, result)
        return result

    def _validate_specialized(self, module: LinkedStage, pipeline: Pipeline) -> None:
        from vkrunner.planning.specialized import with_fixed_lengths

        try:
            if binary := with_fixed_lengths(module):
                self._validate(module.stage, binary)
        except CaseError as error:
            raise CaseError(f"with this specialization, {error.message}", pipeline.where) from None


def _with_full_subgroups(module: LinkedStage) -> LinkedStage:
    """Cooperative matrices need them (VUID-RuntimeSpirv-OpTypeCooperativeMatrixKHR-10770)."""
    from vkrunner.planning.runtime.matrices import uses_matrices

    stage = module.stage
    if stage.kind != "compute" or not uses_matrices(module.entry):
        return module
    return module._replace(stage=replace(stage, subgroup=replace(stage.subgroup, full=True)))
