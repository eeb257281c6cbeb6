"""One file through a workflow in this process, with the scripted model."""

from postroom import jsondata
from postroom.engine import run_file
from postroom.workflows.process_upload import ProcessUpload


class Run:
    def __init__(self, folder, manifest):
        self.folder, self.manifest = folder, manifest
        self.status, self.warnings = manifest.status, manifest.warnings
        self.error = manifest.error and manifest.error.message
        self.data = self.file("extracted")

    def file(self, middle):
        path = self.folder / f"a.{middle}.json"
        return jsondata.loads(path.read_bytes()) if path.exists() else None

    def flags(self):
        return [(flag.code, flag.field, flag.holds) for flag in self.manifest.flags]

    def step(self, name):
        return next(step for step in self.manifest.steps if step.name == name)


def runner(tmp_path_factory, model):
    def go(content, inference=None, workflow=ProcessUpload, **options):
        folder = tmp_path_factory.mktemp("run")
        (folder / "a").write_bytes(content)
        configured = workflow.configure(options)
        return Run(folder, run_file(configured, folder / "a", folder, inference=inference or model.inference))

    return go
