"""The project installs outside its checkout. Its libraries are this environment's, so no network is needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ("reloclab", "reloclab_app", "reloclab_resources")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=240, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(source, target):
    call(sys.executable, "-m", "pip", "install", *OFFLINE, "--no-compile", "--target", target, source)
    files = (path for package in PACKAGES for path in (target / package).rglob("*") if path.is_file())
    return {path.relative_to(target): path.read_bytes() for path in files}


@pytest.fixture
def source(tmp_path):
    source = tmp_path / "source"
    for name in ("app", "sim", "resources"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    return source


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_git_url_installs_the_same_files_as_a_checkout(source, tmp_path):
    settings = ("user.name=test", "user.email=test@example.org", "core.autocrlf=false")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "--message", "Everything"]):
        call("git", "-C", source, *(word for setting in settings for word in ("-c", setting)), *command)
    assert install(f"git+{source.as_uri()}", tmp_path / "from git") == install(source, tmp_path / "from checkout")


def test_a_wheel_installs_a_lab_which_runs_both_domains(source, tmp_path):
    call(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", tmp_path, source)
    shutil.rmtree(source)
    install(next(tmp_path.glob("*.whl")), site := tmp_path / "from wheel")
    for page in ("help/2-method.md", "look/style.qss", "look/icon.svg"):
        assert (site / "reloclab_resources" / page).is_file()
    own = {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    outside = {"cwd": tmp_path, "env": os.environ | own}
    for package in PACKAGES:
        assert call(sys.executable, "-c", f"import {package}; print({package}.__file__)", **outside).startswith(
            str(site)
        )
    assert "Relocation Lab" in call(shutil.which("reloclab-app", path=site / "bin"), "--version", **outside)
    for domain in ('map = "room-25"', 'kind = "bicycle"'):
        (tmp_path / "short.toml").write_text(f'steps = 1000\nruns = 2\n[domain]\n{domain}\n[[method]]\nname = "B"')
        call(shutil.which("reloclab", path=site / "bin"), "run", "short.toml", "--out", domain[:3], **outside)
        assert (tmp_path / domain[:3] / "curves.csv").read_text().count("\nB,") == 4
