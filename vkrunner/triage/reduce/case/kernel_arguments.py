"""Removes a kernel's unused parameters, with the arguments that the case gives them."""

from collections.abc import Sequence
from dataclasses import replace

from vkrunner.model.case import Case
from vkrunner.model.pipelines import Pipeline, Shader
from vkrunner.triage.reduce.chances import Chances, chances
from vkrunner.triage.reduce.clike.source import Source, delete_item
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node
from vkrunner.triage.reduce.edits import with_pipelines, with_source


def kernel_arguments(case: Case, shader: Shader) -> Chances[Case]:
    source = Source(str(shader.source))
    uncalled = [each for each in source.unit.all(Kind.FUNCTION) if not source.names(source.key(each))]

    def without(taken: Sequence[Node]) -> Case:
        parameter, kernel = taken[0], taken[0].parent
        number = kernel.children.index(parameter)

        def changed(pipeline: Pipeline) -> Pipeline:
            [stage] = pipeline.stages
            if stage.shader != shader or stage.entry not in (None, source.key(kernel)):
                return pipeline
            arguments = {}
            for key, argument in pipeline.arguments.items():  # by name or by number
                if key not in (number, source.key(parameter)):
                    moves_up = isinstance(key, int) and key > number
                    arguments[int(key) - 1 if moves_up else key] = argument
            return replace(pipeline, arguments=arguments)

        text = Source(source.edited([delete_item(kernel.children[:-1], parameter)])).tidy()
        return with_source(with_pipelines(case, changed), shader, text)

    parameters = [each for kernel in uncalled for each in kernel.children[:-1]]
    return chances([each for each in parameters if not source.is_used(each)], without)
