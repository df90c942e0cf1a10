#!/bin/bash
# Usage: setup.sh [tests] [pythons] [libraries] [lint] [release] [nvcc] [slurm]. On Debian or Ubuntu,
# installs what a build needs and what each word adds. Whatever is not a system package goes to build/tools.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/build/tools
wants() { [[ " $words " == *" $1 "* ]]; }
words=$*
for word; do
    [[ $word =~ ^(tests|pythons|libraries|lint|release|nvcc|slurm)$ ]] || { sed -n '2,3s/^# //p' "$0" >&2 && exit 2; }
done

packages=(gcc libc6-dev make pkg-config libjansson-dev)
wants tests && packages+=(check gcovr bear musl-tools g++ gfortran cmake parallel zsh jq git strace procps binutils gdb valgrind python3 python3-numpy bubblewrap python3-venv man-db tcl
    libjemalloc2 libfaketime ocl-icd-opencl-dev pocl-opencl-icd openmpi-bin libopenmpi-dev
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
wants tests && [ ! -e /usr/lib/modulecmd.tcl ] && packages+=(lmod) # the two packages conflict
wants lint && packages+=(clang-format clang-tidy cppcheck shellcheck flake8 mypy)
wants release && packages+=(python3-wheel python3-venv)
wants release && [ "$(uname -m)" = x86_64 ] && packages+=(gcc-aarch64-linux-gnu)
wants nvcc && packages+=(g++)
wants slurm && packages+=(slurm-wlm munge)
wheels=()
if [ -z "${CUDA_HOME-}" ] && ! command -v nvcc >/dev/null; then
    [ -e "$tools/cuda/include/cuda.h" ] || wheels=(cuda-runtime cuda-crt)
    wants nvcc && [ ! -e "$tools/cuda/bin/nvcc" ] && wheels=(cuda-runtime cuda-crt cuda-nvcc nvvm cuda-cccl)
    [ ${#wheels[@]} = 0 ] || packages+=(python3-pip)
fi

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
update() { [ -n "${updated-}" ] || as_root apt-get -qq update && updated=yes; }
installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }
missing=()
for package in "${packages[@]}"; do installed "$package" || missing+=("$package"); done
if [ ${#missing[@]} != 0 ]; then
    echo "Installing ${missing[*]}"
    update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-remove \
        --no-install-recommends "${missing[@]}" >/dev/null
fi

mkdir -p "$tools"
if [ ${#wheels[@]} != 0 ]; then
    echo "Fetching NVIDIA's ${wheels[*]}, which come under NVIDIA's licence"
    wheels=("${wheels[@]/#/nvidia-}")
    python3 -m pip install -q --upgrade --no-deps --target "$tools/wheels" "${wheels[@]/%/==13.0.*}"
    ln -sfn wheels/nvidia/cu13 "$tools/cuda"
    ln -sfn lib "$tools/cuda/lib64"
    ln -sfn libcudart.so.13 "$tools/cuda/lib/libcudart.so"
fi
if wants tests && [ ! -e /usr/lib/modulecmd.tcl ] && [ ! -d "$tools/modules" ]; then
    update
    (cd "$tools" && apt-get -qq download environment-modules 2>/dev/null &&
        dpkg -x environment-modules_*.deb modules)
fi
conda_python() { # VERSION
    local python=python=$1
    [[ $1 != *t ]] || python=python-freethreading=${1%t}
    [ -d "$tools/python$1" ] || micromamba create -q -y -p "$tools/python$1" -c conda-forge "$python" numpy
}
if wants pythons; then
    for version in 3.{9..15} 3.14t; do conda_python "$version"; done
elif wants tests && command -v micromamba >/dev/null; then
    conda_python 3.9 && conda_python 3.14
fi
if wants libraries && ! cmp -s tests/libraries/requirements.txt "$tools/libraries/requirements.txt"; then
    conda_python 3.12
    "$tools/python3.12/bin/python" -m venv --clear "$tools/libraries"
    "$tools/libraries/bin/pip" install -q --no-deps -r tests/libraries/requirements.txt
    cp tests/libraries/requirements.txt "$tools/libraries"
fi
if wants libraries && [ ! -d "$tools/conda-torch" ]; then
    micromamba create -q -y -p "$tools/conda-torch" -c conda-forge python=3.12 pytorch-cpu=2.13.0 torchvision=0.28.0 \
        numpy=2.5.4 mkl=2026.1.0 llvm-openmp=23.1.3 sympy=1.14.0 gmpy2=2.3.2 optree=0.20.0
fi
if wants lint && [ ! -d "$tools/actionlint" ]; then
    micromamba create -q -y -p "$tools/actionlint" -c conda-forge actionlint
fi
if wants release && [ ! -d "$tools/glibc/aarch64-conda-linux-gnu" ]; then
    command -v micromamba >/dev/null || { echo "a release build needs micromamba" >&2 && exit 1; }
    rm -rf "$tools/glibc"
    micromamba create -q -y -p "$tools/glibc" -c conda-forge sysroot_linux-{64,aarch64}=2.17
fi
if wants release && [ "$(uname -m)" = x86_64 ] && [ ! -d "$tools/jansson" ]; then
    # With package lists of its own, so that the system's stay as they are.
    lists=$(mktemp -d)
    arm64=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$lists" -o Dir::Cache="$lists")
    (cd "$lists" && mkdir partial && apt-get "${arm64[@]}" update && apt-get "${arm64[@]}" download libjansson-dev &&
        dpkg -x libjansson-dev_*.deb "$tools/jansson") 2>&1 | sed '/unsandboxed/d' ||
        echo "This system's package sources have no arm64 Jansson, so make packages cannot cross-build." >&2
    rm -rf "$lists"
fi
