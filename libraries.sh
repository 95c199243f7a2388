#!/bin/sh
# usage: libraries.sh [--bundle] DIR
# Puts the libraries that the system lacks into DIR/include and DIR/lib, and their licence notices
# into DIR/licenses. --bundle adds those of the system that it has as static libraries with a notice.
# docs/install.md explains NVCC_SHIM_LIBRARY_MIRROR and NVCC_SHIM_LIBRARY_DOWNLOAD.
set -eu

# In the order of building: libbsd needs libmd.
libraries='inih md bsd jansson'
mirror=${NVCC_SHIM_LIBRARY_MIRROR:-}
CC=${CC:-cc}
CPPFLAGS="${CPPFLAGS:-} $(${PKG_CONFIG:-pkg-config} --cflags inih jansson 2>/dev/null || true)"

describe() {
    case $1 in
    inih)
        header=ini.h function=ini_parse_stream tarball=inih-r59.tar.gz
        url=https://github.com/benhoyt/inih/archive/refs/tags/r59.tar.gz
        sha256=062279922805f5e9a369551a08d5ddb506140fe50774183ffdbb7c22bb97e3f4
        ;;
    md)
        header=sha2.h function=SHA256Init tarball=libmd-1.1.0.tar.xz
        url=https://archive.hadrons.org/software/libmd/$tarball
        sha256=1bd6aa42275313af3141c7cf2e5b964e8b1fd488025caf2f971f43b00776b332
        ;;
    bsd)
        header=bsd/stdlib.h function=strtonum tarball=libbsd-0.12.2.tar.xz
        url=https://libbsd.freedesktop.org/releases/$tarball
        sha256=b88cc9163d0c652aaf39a99991d974ddba1c3a9711db8f1b5838af2a14731014
        ;;
    jansson)
        header=jansson.h function=json_loadb tarball=jansson-2.14.tar.gz
        url=https://github.com/akheron/jansson/archive/v2.14.tar.gz
        sha256=c739578bf6b764aa0752db9a2fdadcfe921c78f1228c7ec0bb47fa804c55d17b
        ;;
    esac
}

say() { printf 'nvcc-shim: %s\n' "$1" >&2; }

fail() {
    say "$1"
    printf '  fix:     %s\n' "$2" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

packages_command() {
    if has dnf; then
        echo 'sudo dnf install gcc make inih-devel libbsd-devel libmd-devel jansson-devel'
    elif has pacman; then
        echo 'sudo pacman -S gcc make libinih libbsd jansson'
    elif has zypper; then
        echo 'sudo zypper install gcc make libinih-devel libbsd-devel libmd-devel libjansson-devel'
    else
        echo 'sudo apt-get install gcc make libinih-dev libbsd-dev libjansson-dev'
    fi
}

# usage: links SOURCE [LIBRARY_FLAG]
# shellcheck disable=SC2086 # CC and the flags hold several words
links() {
    printf '%s\n' "$1" | $CC -isystem "$folder/include" $CPPFLAGS -x c - -o "$scratch/probe" \
        -L"$folder/lib" ${LDFLAGS:-} ${2:-} >"$scratch/probe.log" 2>&1
}

is_usable() {
    describe "$1"
    links "#include <$header>
        int main(void) { void *volatile used = (void *)$function; return !used; }" "-l$1" || return
    # A static library of the user's own has no notice that a bundle could carry.
    [ "$bundle" = no ] || [ -e "$folder/lib/lib$1.a" ] || grep -q "lib$1\.so" "$scratch/probe"
}

find_missing() {
    missing=
    for name in $libraries; do is_usable "$name" || missing="$missing $name"; done
}

titles() { for name in $missing; do printf ' lib%s' "$name"; done; }

fail_with_list() {
    say "$1"
    echo "  fix:     put these files into one directory, and set NVCC_SHIM_LIBRARY_MIRROR to it:" >&2
    for name in $missing; do
        describe "$name"
        printf '             %s from %s\n' "$tarball" "$url" >&2
    done
    printf '           or, with root: %s\n' "$(packages_command)" >&2
    exit 1
}

# Copies one library out of an unpacked tree. A half-copied one must not look whole, so the archive is last.
# usage: take NAME HEADERS ARCHIVE NOTICE
take() {
    cp -R "$2/." "$folder/include" && cp "$4" "$folder/licenses/lib$1" &&
        cp "$3" "$folder/lib/new" && mv -f "$folder/lib/new" "$folder/lib/lib$1.a"
}

# With lists of its own apt needs no root, and it checks each package against the signed index.
from_apt() (
    mkdir -p "$scratch/apt/lists/partial" && cd "$scratch/apt" || exit
    echo '#clear APT::Update;' >no-hooks.conf
    set -- -qq -c no-hooks.conf -o "Dir::State::Lists=$PWD/lists" -o Dir::Cache::pkgcache= \
        -o Dir::Cache::srcpkgcache= -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)"
    apt-get "$@" update
    for name in $missing; do
        package=lib$name-dev
        apt-get "$@" download "$package" || continue
        dpkg-deb -x "$package"_*.deb "$name"
        # Some releases keep headers in the architecture's own directory.
        for headers in "$name"/usr/include/*-linux-*/*; do
            [ ! -e "$headers" ] || mv "$headers" "$name/usr/include"
        done
        take "$name" "$name/usr/include" "$name"/usr/lib/*/"lib$name.a" \
            "$name/usr/share/doc/$package/copyright"
        # The compiler may be for another machine or C library than apt's.
        is_usable "$name" || rm -f "$folder/lib/lib$name.a"
    done
)

download() {
    case $1 in
    *://*)
        if has curl; then
            curl -fsSL --connect-timeout 20 --speed-time 60 -o "$2" -- "$1"
        elif has wget; then
            wget -nv -T 20 -t 1 -O "$2" -- "$1"
        else
            echo 'neither curl nor wget is installed' >&2
            false
        fi
        ;;
    *) cp -- "$1" "$2" ;;
    esac
}

# Both are plain C, and their own builds would need Meson and CMake.
# shellcheck disable=SC2086
compile_directly() {
    name=$1
    shift
    $CC -Os -fPIC $CPPFLAGS -c "$@" && ${AR:-ar} rcs "lib$name.a" ./*.o
}

# Runs in the unpacked tarball.
build() {
    mkdir headers
    case $1 in
    inih)
        compile_directly inih ini.c && cp ini.h headers && take inih headers libinih.a LICENSE.txt
        ;;
    jansson)
        sed 's/@json_inline@/inline/; s/@json_have_[a-z_]*@/1/' src/jansson_config.h.in >headers/jansson_config.h &&
            printf '#define HAVE_%s_H 1\n' STDINT UNISTD >src/jansson_private_config.h &&
            compile_directly jansson -Iheaders -Isrc -DHAVE_CONFIG_H src/*.c &&
            cp src/jansson.h headers && take jansson headers libjansson.a LICENSE
        ;;
    *)
        ./configure --disable-shared --disable-dependency-tracking --with-pic CC="$CC" CFLAGS=-Os \
            CPPFLAGS="-isystem $scratch/private/include $CPPFLAGS" LDFLAGS="-L$scratch/private/lib ${LDFLAGS:-}" &&
            MAKEFLAGS='' make -C src -j"$(nproc)" "lib$1.la" &&
            rm include/Makefile* && take "$1" include "src/.libs/lib$1.a" COPYING
        ;;
    esac
}

from_tarballs() {
    for name in $missing; do
        describe "$name"
        [ -z "$mirror" ] || url=${mirror%/}/$tarball
        download "$url" "$scratch/$tarball" 2>"$scratch/log" ||
            fail_with_list "cannot get $url: $(tail -n 1 "$scratch/log")"
        [ "$(sha256sum <"$scratch/$tarball")" = "$sha256  -" ] ||
            fail_with_list "$url is not the release: its SHA-256 should be $sha256"
    done
    for name in $missing; do
        describe "$name"
        mkdir "$scratch/$name"
        if ! (cd "$scratch/$name" && tar -xof "../$tarball" --strip-components 1 && build "$name") \
            >"$scratch/log" 2>&1 </dev/null; then
            tail -n 15 "$scratch/log" >&2
            fail "cannot unpack and build $tarball, which takes tar, xz, awk and ar" "$(packages_command)"
        fi
    done
}

bundle_system_libraries() {
    for name in $libraries; do
        # shellcheck disable=SC2086
        archive=$($CC -print-file-name="lib$name.a")
        notice=/usr/share/doc/lib$name-dev/copyright
        if [ ! -e "$folder/lib/lib$name.a" ] && [ -f "$archive" ] && [ -f "$notice" ]; then
            cp "$archive" "$folder/lib"
            cp "$notice" "$folder/licenses/lib$name"
        fi
    done
}

bundle=no
if [ "$1" = --bundle ]; then
    bundle=yes
    shift
fi
mkdir -p "$1/include" "$1/lib" "$1/licenses"
folder=$(realpath -- "$1")
# configure and make refuse a path with a space, a quote or the like.
case $folder in
*[!A-Za-z0-9/._-]*) scratch=$(mktemp -d -p /tmp) ;;
*) scratch=$(mktemp -d -p "$folder") ;;
esac
ln -s "$folder" "$scratch/private"
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

has make || fail 'make is not installed' "$(packages_command)"
links '#include <stdio.h>
    int main(void) { return 0; }' ||
    fail "$CC cannot build a C program: $(head -n 1 "$scratch/probe.log")" "$(packages_command)"
case ${NVCC_SHIM_LIBRARY_DOWNLOAD:=auto} in
auto | never) ;;
*) fail "NVCC_SHIM_LIBRARY_DOWNLOAD is '$NVCC_SHIM_LIBRARY_DOWNLOAD', not auto or never" \
    'export NVCC_SHIM_LIBRARY_DOWNLOAD=never' ;;
esac

[ "$bundle" = no ] || bundle_system_libraries
find_missing
if [ -n "$missing" ]; then
    [ "$NVCC_SHIM_LIBRARY_DOWNLOAD" = auto ] ||
        fail "these libraries are missing:$(titles)" "$(packages_command)"
    say "getting private copies of$(titles)"
    if [ -z "$mirror" ] && has apt-get; then
        from_apt >"$scratch/apt.log" 2>&1 || true
        find_missing
        [ -z "$missing" ] || say "apt did not bring$(titles): $(tail -n 1 "$scratch/apt.log")"
    fi
    from_tarballs
fi
