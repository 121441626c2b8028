import os
import shutil
import subprocess
import sys
import zipfile

FOLDERS = ("adapters", "app", "core", "graphs", "nodes", "prompts", "state", "tools")


def test_the_wheel_holds_every_source_file_and_generates_outside_the_checkout(root, library, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in FOLDERS:
        shutil.copytree(root / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {f"owlsmith/{path.relative_to(source).as_posix()}" for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True, capture_output=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("owlsmith/")} == expected
        wheel.extractall(site)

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
