#!/bin/bash
# Usage: packages.sh BUILD [WAY...]. Installs what `make packages` has made, in each way and outside
# the checkout, and runs a sweep with it on the simulated driver.
# shellcheck disable=SC2317 # ways are called by name
set -eu
source=$(realpath "$(dirname "$0")/..") build=$(realpath "$1")
shift
packages=$build/packages version=$(make -s -C "$source" version)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$build/sim" sim
export XDG_CACHE_HOME=$work/cache

main_job() { # COMMAND
    [ "$("$1" --version)" = "gpufast $version" ]
    LD_LIBRARY_PATH=$work/sim "$1" batch --level max --log summary -- \
        sh -c 'for _ in 1 2 3; do sim/static set:0 launch; sleep 0.2; done' >out 2>log
    [ "$(grep -c '^launch = 1$' out)" = 3 ]
    [ "$(grep -c 'exit: applied' log)" = 3 ]
    grep -q 'standby: applied' log
}

with_module() { # FOLDER NAME
    local log
    log=$(eval "$(MODULEPATH=$1 /usr/share/lmod/lmod/libexec/lmod bash load "$2")" &&
        GPUFAST_KEEP=0 GPUFAST_LOG=summary LD_LIBRARY_PATH=$work/sim:$LD_LIBRARY_PATH sim/static set:0 launch 2>&1)
    grep -q 'defer: applied' <<<"$log"
}

venv() { # NAME PIP_ARGUMENTS...
    /usr/bin/python3 -m venv "$1"
    "$1/bin/pip" install -q "${@:2}"
}

way_tarball() {
    tar xf "$packages/gpufast-$version-linux-$(uname -m).tar.gz"
    mv "gpufast-$version" moved
    main_job moved/bin/gpufast
    with_module "$work/moved/share/gpufast/modulefiles" gpufast
    rm moved/share/gpufast/modulefiles/gpufast/*.lua # the Tcl one is left
    LMOD_IGNORE_CACHE=1 with_module "$work/moved/share/gpufast/modulefiles" gpufast
    [ -e "$(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --variable=libdir gpufast)/libgpufast.so" ]
}

# qemu-user cannot start another aarch64 program from within, so the two parts run one by one.
way_aarch64() {
    local tree=$work/gpufast-$version qemu=(qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$build/aarch64/sim")
    tar xf "$packages/gpufast-$version-linux-aarch64.tar.gz"
    "$source/scripts/check-release.sh" "$tree"/{bin/gpufast,lib/gpufast-helper,lib/libgpufast.so} >/dev/null
    "${qemu[@]}" "$tree/bin/gpufast" doctor | grep -q "$tree/lib/libgpufast.so"
    "${qemu[@]}" -E LD_PRELOAD="$tree/lib/libgpufast.so" -E GPUFAST_LOG=1 "$build/aarch64/sim/shared" set:0 launch 2>&1 |
        grep -q 'defer: applied'
}

way_wheel() {
    venv wheel --no-index --find-links "$packages" gpufast
    main_job wheel/bin/gpufast
    wheel/bin/pip uninstall -q -y gpufast
    [ -z "$(find wheel -type f -name '*gpufast*')" ]
}

way_target() {
    /usr/bin/python3 -m venv "a prefix"
    "a prefix/bin/python" -m pip install -q --no-index --find-links "$packages" gpufast
    "a prefix/bin/python" -m pip install -q --no-index --find-links "$packages" --target target gpufast
    main_job "a prefix/bin/gpufast"
    with_module "$work/a prefix/share/gpufast/modulefiles" gpufast
    rm -r "a prefix"
    main_job target/bin/gpufast
}

way_sdist() {
    git -C "$source" rev-parse HEAD >/dev/null || { echo -n "SKIP, since this is no git checkout; it otherwise " && return; }
    PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$source/packaging /usr/bin/python3 -c 'import wheel_backend as b; b.build_sdist(".")'
    tar xOf "gpufast-$version.tar.gz" "gpufast-$version/PKG-INFO" | grep -qx "Version: $version"
    venv sdist "./gpufast-$version.tar.gz"
    main_job sdist/bin/gpufast
}

# From the last commit, with no CUDA toolkit in sight.
way_git() {
    git -C "$source" rev-parse HEAD >/dev/null || { echo -n "SKIP, since this is no git checkout; it otherwise " && return; }
    (unset CUDA_HOME && PATH=/usr/bin:/bin venv git "git+file://$source")
    main_job git/bin/gpufast
}

way_conda() {
    cp -r "$packages" recipe
    micromamba create -q -y -p "$work/rattler" -c conda-forge rattler-build
    rattler/bin/rattler-build build -q -r recipe/recipe.yaml -c conda-forge --output-dir channel
    micromamba create -q -y -p "$work/conda" --override-channels -c "file://$work/channel" gpufast
    main_job conda/bin/gpufast
}

way_easybuild() {
    venv easybuild easybuild
    PATH=$work/easybuild/bin:/usr/share/lmod/lmod/libexec:$PATH eb "$packages/gpufast-$version.eb" --prefix "$work/site" \
        --allow-use-as-root-and-accept-consequences >eb.log 2>&1 || ! tail -n 20 eb.log
    main_job "site/software/gpufast/$version/bin/gpufast"
    with_module "$work/site/modules/all" gpufast
}

ways=("$@")
[ $# != 0 ] || mapfile -t ways < <(compgen -A function way_ | cut -c5-)
for way in "${ways[@]}"; do
    echo -n "$way: "
    "way_$way"
    echo "installs and runs"
done
