#!/bin/bash
. "$(dirname "$0")/../lib.sh"

paths=(DESTDIR="$PWD/a b" PREFIX=/opt/x/ LIBDIR=lib64)
make_install "${paths[@]}"
cp -a 'a b/opt/x' moved
does_main_job moved/bin/gpufast run --log summary --
run PKG_CONFIG_PATH=moved/lib64/pkgconfig pkg-config --libs gpufast
has out "-L/opt/x/lib64 -lgpufast"
has moved/share/systemd/user/* $'ExecStart="/opt/x/bin/gpufast" keep\n'
make_here -C "$SOURCE" uninstall "${paths[@]}"
equal "$(find 'a b' ! -type d)" ""
