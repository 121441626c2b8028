import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOLDERS = ("adapters", "app", "core", "graphs", "nodes", "prompts", "state", "tools")
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
MISTAKES = """
from owlsmith.graphs import ask, generate, integrate

generate.invoke({})["report"]["classes"]["coverd"]
integrate.invoke({})["report"]["matches"].upper()
ask.invoke({})["facts"][0]["sources"][0]["author"]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the wheel unpacked, which has to hold every source file."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {f"owlsmith/{path.relative_to(source).as_posix()}" for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True, capture_output=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("owlsmith/")} == expected
        wheel.extractall(site)
    return site


def test_the_wheel_generates_outside_the_checkout(site, library, tmp_path):
    # A user's own modules of the same names must not get in the way.
    for name in ("tools", "state", "core"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('collided')")
    program = "from owlsmith.app import cli; print(cli.__file__); cli.main()"
    command = [sys.executable, "-c", program, "generate", library, "-o", "data.ttl"]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.startswith(str(site))
    assert "lib:Loan" in (tmp_path / "data.ttl").read_text()


def test_the_manuals_examples_pass_pyright_against_the_wheel(site, tmp_path):
    assert all((site / "owlsmith" / folder / "py.typed").exists() for folder in FOLDERS)
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        if examples := EXAMPLE.findall(page.read_text()):
            (tmp_path / f"page_{page.stem.replace('-', '_')}.py").write_text("\n".join(examples))
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    config = {"extraPaths": [str(site)], "typeCheckingMode": "standard"}
    (tmp_path / "pyrightconfig.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    found = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout)
    problems = [(Path(d["file"]).name, d["range"]["start"]["line"], d["message"]) for d in found["generalDiagnostics"]]
    assert [problem for problem in problems if problem[0] != "mistakes.py"] == []
    assert [line for _, line, _ in problems] == [3, 4, 5], "a wrong key or type in an output goes unnoticed"
