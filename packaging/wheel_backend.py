#!/usr/bin/env python3
"""Usage: wheel_backend.py TREE VERSION PLATFORM FOLDER

Packs an installed tree as a wheel, which holds no Python. As pip's build backend, it first builds
that tree from the checkout, for this machine alone."""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent


def make(*words: str) -> str:
    return subprocess.check_output(["make", "-s", f"-j{os.cpu_count()}", *words], cwd=ROOT, text=True).strip()


def metadata(version: str) -> bytes:
    return (
        f"Metadata-Version: 2.2\nName: gpufast\nVersion: {version}\nLicense: MIT\n"
        "Summary: Makes existing CUDA programs start and exit faster\n"
        f"Description-Content-Type: text/markdown\n\n{(ROOT / 'README.md').read_text('utf-8')}"
    ).encode()


def pack(tree: Path, version: str, platforms: str, folder: Path) -> str:
    with TemporaryDirectory() as work:
        data = Path(work, f"gpufast-{version}.data")
        info = Path(work, f"gpufast-{version}.dist-info")
        shutil.copytree(tree, data / "data")
        (data / "data/bin").rename(data / "scripts")
        # pip install --target drops the folder lib, and the command then finds these copies.
        (data / "data/libexec/gpufast").mkdir(parents=True)
        for name in "libgpufast.so", "gpufast-helper":
            shutil.copy(tree / "lib" / name, data / "data/libexec/gpufast")
        info.mkdir()
        (info / "METADATA").write_bytes(metadata(version))
        tags = "".join(f"Tag: py3-none-{name}\n" for name in platforms.split("."))
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: gpufast\nRoot-Is-Purelib: false\n{tags}")
        subprocess.check_call([sys.executable, "-m", "wheel", "pack", "-d", str(folder), work])
    return f"gpufast-{version}-py3-none-{platforms}.whl"


def has_toolkit() -> bool:
    return bool(os.environ.get("CUDA_HOME") or shutil.which("nvcc"))


def get_requires_for_build_wheel(config_settings: object = None) -> "list[str]":
    return [] if has_toolkit() else ["nvidia-cuda-runtime==13.0.*"]  # for cuda.h


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    nvidia = None if has_toolkit() else importlib.util.find_spec("nvidia")
    toolkit = [f"CUDA_HOME={place}/cu13" for place in (nvidia and nvidia.submodule_search_locations) or []]
    with TemporaryDirectory() as work:
        make("install", f"BUILD={work}/build", f"PREFIX={work}/tree", "RELOCATABLE=yes", *toolkit[:1])
        return pack(Path(work, "tree"), make("version"), f"linux_{platform.machine()}", Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = make("version")
    name = f"gpufast-{version}.tar.gz"
    with TemporaryDirectory() as work:
        make("dist", f"BUILD={work}")
        shutil.unpack_archive(Path(work, name), work)
        Path(work, f"gpufast-{version}", "PKG-INFO").write_bytes(metadata(version))
        shutil.make_archive(os.path.abspath(f"{sdist_directory}/gpufast-{version}"), "gztar", work, name[:-7])
    return name


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    pack(Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4]))
