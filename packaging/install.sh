#!/bin/bash
# Usage: install.sh install|uninstall BUILD VERSION, or install.sh header. Run by make, with PREFIX,
# LIBDIR and DESTDIR in the environment. With RELOCATABLE, no installed file names its own folder.
set -euo pipefail
action=$1 build=${2-} version=${3-}

unfit=$':;"\'`\\$#%{}'

absolute() { # NAME
    local path
    path=$(realpath -ms -- "${!1/#\~/${HOME-}}/")
    if [[ $action != uninstall && $path =~ [[:cntrl:]$unfit] ]]; then
        echo "$1=$path: LD_PRELOAD and modulefiles cannot hold a control character or any of $unfit" >&2
        exit 2
    fi
    echo "${path%/}"
}
PREFIX=$(absolute PREFIX)
[[ $LIBDIR == [/~]* || $LIBDIR == */lib ]] || LIBDIR=$PREFIX/$LIBDIR # as in LIBDIR=lib64
LIBDIR=$(absolute LIBDIR)

if [ "$action" = header ]; then
    echo "#define BIN_TO_LIB \"$(realpath -ms --relative-to="$PREFIX/bin" "$LIBDIR")\""
    exit
fi

filled() { # TEMPLATE
    local text
    text=$(<"$1")
    if [ -n "${RELOCATABLE-}" ]; then
        local lib=${LIBDIR#"$PREFIX"/}
        text=${text/'"@PREFIX@"'/'myFileName():match("(.*)/share/gpufast/modulefiles/")'}
        text=${text/'"@LIBDIR@"'/"prefix .. \"/$lib\""}
        text=${text/'{@PREFIX@}'/"[file normalize [file join [file dirname \$ModulesCurrentModulefile] ../../../..]]"}
        text=${text/'{@LIBDIR@}'/"\$prefix/$lib"}
        text=${text/'="@PREFIX@/bin/gpufast"'/'=/usr/bin/env gpufast'}
        text=${text/'=@PREFIX@'/"=\${pcfiledir}/../.."}
        text=${text/'=@LIBDIR@'/"=\${pcfiledir}/.."}
        text=${text//@LIBDIR@/"PREFIX/$lib"}
    fi
    text=${text//@VERSION@/"$version"}
    if [[ $1 == *.pc.in ]]; then # pkg-config splits its values at spaces
        text=${text//@LIBDIR@/"${LIBDIR// /\\ }"}
        text=${text//@PREFIX@/"${PREFIX// /\\ }"}
    fi
    text=${text//@LIBDIR@/"$LIBDIR"}
    text=${text//@PREFIX@/"$PREFIX"}
    printf '%s\n' "$text"
}

# A new file takes the old one's name, so that running programs keep the library that they mapped.
place() { # MODE SOURCE PATH
    local target=${DESTDIR-}$3
    if [ "$action" = uninstall ]; then
        rm -f -- "$target"
        return
    fi
    if [[ $2 == *.in ]]; then filled "$2"; else cat "$2"; fi |
        install -D -m "$1" /dev/stdin "$target.new"
    mv -f -- "$target.new" "$target"
}

modules=$PREFIX/share/gpufast/modulefiles/gpufast
place 755 "$build/gpufast-helper" "$LIBDIR/gpufast-helper"
place 755 "$build/libgpufast.so" "$LIBDIR/libgpufast.so"
place 755 "$build/gpufast" "$PREFIX/bin/gpufast"
place 644 include/gpufast.h "$PREFIX/include/gpufast.h"
place 644 packaging/gpufast.pc.in "$LIBDIR/pkgconfig/gpufast.pc"
place 644 packaging/gpufast.1.in "$PREFIX/share/man/man1/gpufast.1"
place 644 packaging/libgpufast.7.in "$PREFIX/share/man/man7/libgpufast.7"
place 644 "$build/completion.bash" "$PREFIX/share/bash-completion/completions/gpufast"
place 644 "$build/completion.zsh" "$PREFIX/share/zsh/site-functions/_gpufast"
place 644 packaging/keeper.service.in "$PREFIX/share/systemd/user/gpufast-keeper.service"
place 644 packaging/module.lua.in "$modules/$version.lua"
place 644 packaging/module.tcl.in "$modules/$version"
place 644 examples/job.sbatch "$PREFIX/share/gpufast/job.sbatch"
place 644 LICENSE "$PREFIX/share/gpufast/LICENSE"
if [ "$action" = uninstall ] && [ -d "${DESTDIR-}$PREFIX/share/gpufast" ]; then
    find "${DESTDIR-}$PREFIX/share/gpufast" -type d -empty -delete
fi
