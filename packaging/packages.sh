#!/bin/bash
# Usage: packages.sh FOLDER VERSION ARCHITECTURE... Run by make, which has left a relocatable tree for
# each architecture in FOLDER/ARCHITECTURE. Makes the tarballs, the wheels and the recipes there.
set -euo pipefail
here=$(dirname "$0") folder=$1 version=$2
shift 2

checksums=
for architecture; do
    tree=$folder/$architecture tarball=gpufast-$version-linux-$architecture.tar.gz
    mv "$tree"/opt/gpufast/* "$tree" && rm -r "${tree:?}/opt"
    # The command is linked with Jansson statically.
    install -m 644 /usr/share/doc/libjansson-dev/copyright "$tree/share/gpufast/LICENSE.jansson"
    tar -czf "$folder/$tarball" -C "$folder" --sort=name --owner=0 --group=0 \
        --transform "s/^$architecture/gpufast-$version/" "$architecture"
    /usr/bin/python3 "$here/wheel_backend.py" "$tree" "$version" \
        "manylinux2014_$architecture.manylinux_2_17_$architecture" "$folder" >/dev/null
    checksums+="'$tarball': '$(sha256sum <"$folder/$tarball" | cut -d' ' -f1)', "
    rm -r "$tree"
done
sed "s/@VERSION@/$version/" "$here/recipes/recipe.yaml.in" >"$folder/recipe.yaml"
sed "s/@VERSION@/$version/; s/@CHECKSUMS@/$checksums/" "$here/recipes/gpufast.eb.in" >"$folder/gpufast-$version.eb"
ls "$folder"
