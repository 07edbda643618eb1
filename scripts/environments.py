"""Python environments that hold what one image does. Run as a script, it makes those of the tests' servers."""

import subprocess
import sys
from pathlib import Path

from scripts.wheels import CACHE

ROOT = CACHE.parent
TRITON = CACHE / "triton"  # apart from .venv, because Triton needs NumPy 1
PROVIDER = CACHE / "openid-provider"  # and this an older Authlib


def build(image: str, folder: Path, editable: bool = False) -> Path:
    """By the steps of the image's Dockerfile. Returns its `grab`."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    _install(folder, "--no-deps", "-r", ROOT / f"deploy/requirements/{image}.txt")
    _install(folder, "--no-deps", *["--editable"] * editable, ROOT)
    return folder / "bin/grab"


def _install(folder: Path, *arguments: str | Path) -> None:
    subprocess.run([folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *arguments], check=True)


if __name__ == "__main__":
    subprocess.run([sys.executable, "-m", "venv", PROVIDER], check=True)
    _install(PROVIDER, "oidc-provider-mock==0.3.4", "authlib==1.6.*")
    print("Installing Triton: about 200 MB to download, and torch for BEiT-3 (up to 3 GB).", file=sys.stderr)
    build("embed", TRITON, editable=True)
    _install(TRITON, "--no-warn-conflicts", "torch==2.13.0")
