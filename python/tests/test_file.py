"""The file as stored data, and the package as pip installs it."""

import base64
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pipelines import PICTURES, SOUNDS

import tensorprep

PACKAGE = Path(__file__).parent.parent
SAVED = PACKAGE.parent / "tests/fixtures/saved"


@pytest.mark.parametrize(
    "name, transform", [("export-v1", PICTURES["v1 imagenet"][0]), ("export-sound-v1", SOUNDS["decibels"])]
)
def test_version_1_is_what_is_written(name, transform, tmp_path):
    saved = json.loads((SAVED / f"{name}.json").read_text())
    file = tensorprep.export(transform, str(tmp_path / "file.json"))
    assert json.loads((tmp_path / "file.json").read_text()) == file
    for ours, theirs in zip(file["probes"], saved["probes"], strict=True):
        # The last bits of torch's sums depend on the processor.
        for key in ("values", "means"):
            numbers = (np.frombuffer(base64.b64decode(probe.pop(key)), "<f4") for probe in (ours, theirs))
            np.testing.assert_allclose(*numbers, rtol=0, atol=saved["tolerance"]["mean"])
    assert file.pop("libraries").keys() == saved.pop("libraries").keys()
    if name == "export-sound-v1":
        # The saved file leaves this to the default.
        assert file["spec"].pop("channels") == "mono"
    assert file == saved


def test_an_older_pillow_is_named(monkeypatch):
    monkeypatch.setattr("PIL.__version__", "11.3.0")
    assert tensorprep.export(PICTURES["v1 imagenet"][0])["spec"]["resize"]["like"] == "pillow-12"


@pytest.mark.parametrize(
    "making",
    [
        "from sklearn.preprocessing import StandardScaler; made = StandardScaler().fit([[1], [2]])",
        "import torchvision.transforms as T; made = T.Compose([T.Resize(8), T.ToTensor()])",
        "import albumentations as A; made = A.Compose([A.Resize(8, 8), A.Normalize()])",
    ],
)
def test_an_export_imports_no_library(making):
    script = f"""
import sys
{making}
libraries = lambda: {{name.partition(".")[0] for name in sys.modules}} - sys.stdlib_module_names
before = libraries()
import tensorprep
tensorprep.export(made)
print(libraries() - before)"""
    env = {**os.environ, "PYTHONPATH": str(PACKAGE / "src")}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True) == "{'tensorprep'}\n"


@pytest.mark.parametrize("source", ["folder", "git"])
def test_pip_installs_it_with_numpy_alone(source, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    # The working tree as a new repository, so that uncommitted changes are tested too.
    clone = tmp_path / "clone"
    shutil.copytree(PACKAGE, clone / "python", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    git = ("git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@localhost")
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=copy"]):
        run(*git, *command)

    target, pip = tmp_path / "installed", (sys.executable, "-m", "pip", "install", "--quiet", "--no-compile")
    run(
        *pip,
        "--target",
        target,
        clone / "python" if source == "folder" else f"git+{clone.as_uri()}#subdirectory=python",
    )
    assert {path.name.partition("-")[0] for path in target.glob("*.dist-info")} == {"numpy", "tensorprep"}
    assert (target / "tensorprep/py.typed").exists()
    script = f"import sys; sys.path.insert(0, {str(target)!r}); import tensorprep; print(tensorprep.export.__name__)"
    assert run(sys.executable, "-I", "-S", "-c", script) == "export\n"
