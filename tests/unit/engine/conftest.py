import pytest

from postroom.engine import Workflow, run_file
from postroom.engine.module import MODULES
from postroom.engine.workflow import WORKFLOWS
from tests.unit.engine.parts import Join, Lines


@pytest.fixture(autouse=True)
def own_registries():
    """Tests define throwaway classes, and may reuse their names."""
    before = dict(MODULES), dict(WORKFLOWS)
    yield
    for registry, kept in zip((MODULES, WORKFLOWS), before, strict=True):
        for name in registry.keys() - kept.keys():
            del registry[name]


@pytest.fixture
def waits():
    return []


@pytest.fixture
def run(tmp_path, waits):
    def run(workflow, content="a\nb\nc", **more):
        (tmp_path / "in.txt").write_text(content)
        return run_file(workflow, tmp_path / "in.txt", tmp_path / "out", sleep=waits.append, **more)

    return run


@pytest.fixture
def joined(tmp_path):
    def joined():
        file = tmp_path / "out" / "in.txt.joined.txt"
        return file.read_text() if file.exists() else None

    return joined


@pytest.fixture(params=["call", "map"])
def around(request):
    """A workflow of lines, then the given module as a call or as a fan-out, then join."""

    def around(module):
        class Around(Workflow):
            lines: Lines = Lines()
            middle: type(module) = module
            join: Join = Join()

            async def run(self, ctx):
                changed = await getattr(ctx, request.param)(self.middle, await ctx.call(self.lines))
                await ctx.call(self.join, changed)

        return Around()

    return around
