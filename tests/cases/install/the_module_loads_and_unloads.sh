#!/bin/bash
. "$(dirname "$0")/../lib.sh"

odd='p&[exit]|é'
make_install PREFIX="$PWD/$odd"
cp -r "$odd/share/gpufast/modulefiles" m
export MODULEPATH=$PWD/m LD_PRELOAD=libm.so.6 HOME=$PWD PATH=$BUILD/sim:/usr/bin
state() { env | grep -E '^(PATH|MAN|LD_|PKG|GPUFAST)' | sort; }

for system in /usr/share/lmod/lmod/libexec/lmod {/usr,"$BUILD"/tools/modules/usr}/lib/*/modulecmd.tcl; do
    [ -x "$system" ] || continue
    module() { eval "$("$system" bash "$@")"; }
    before=$(state)
    { module load gpufast && module whatis gpufast && module help gpufast; } 2>told
    has told ": Makes CUDA programs start" "man gpufast"
    equal "$LD_PRELOAD" "$PWD/$odd/lib/libgpufast.so:libm.so.6"
    does_main_job GPUFAST_LOG=1 LD_PRELOAD=libgpufast.so
    module unload gpufast
    equal "$(state)" "$before"
done
[ -e told ] || skip "there is no module system"
