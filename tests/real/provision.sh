#!/usr/bin/env bash
# Stores the real toolkits, compilers and PyTorch wheels that the tests run on. Safe to run again.
# usage: provision.sh [NAME | test | matrix | system]...   (default: test)
# `test` and `matrix` stand for all that those targets need. Only `system` takes root.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
store=${NVCC_SHIM_TEST_STORE:-${XDG_CACHE_HOME:-$HOME/.cache}/nvcc-shim-tests}
for_test=(tools torch-2.7.1 programs cuda-12.6 cuda-13.0 caches wheelhouse)
for_matrix=(cuda-12.1 cuda-12.9 gcc-9 gcc-14 micromamba python-3.9 python-3.15 debian-11.8
    debian-sccache debian-arm debian-glibc tarballs pypi-cuda-13 pypi-nvcc-13.5 pypi-arm
    torch-1.13.1 torch-2.11.0 torch-2.16.0)
compiler=(cuda-nvcc-impl cuda-cudart-dev cuda-cccl)
for_pytorch=(libcublas-dev libcusparse-dev libcusolver-dev libcurand-dev cuda-profiler-api
    cuda-nvrtc-dev cuda-driver-dev cuda-cuobjdump)

from_conda_forge() {
    "$store/installers/bin/python" "$here/conda_forge.py" "$scratch/conda" "$@"
}

# uv unpacks as it downloads, where pip would hold PyTorch's 3 GB of wheels on disk as well.
uv_install() {
    TMPDIR=$scratch "$store/installers/bin/uv" pip install -q --system-certs --no-cache "$@"
}

python_environment() {
    local prefix=$1
    shift
    "$python" -m venv --without-pip "$prefix"
    uv_install --python "$prefix" pip "$@"
}

# Runs apt in the current folder on one Debian release, with lists of its own.
# usage: private_apt 'deb bookworm main' ARGUMENT...
private_apt() {
    local lists=$scratch/apt/${1// /-} uri
    local options=(-qq -o "Dir::Etc::SourceList=$lists.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=
        -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
    if [ ! -d "$lists" ]; then
        mkdir -p "$lists/partial"
        # shellcheck disable=SC2016 # apt expands this
        uri=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
        [ -n "$uri" ] || { echo "provision: this needs Debian 12 among apt's sources" >&2 && exit 1; }
        echo "${1%% *} [arch=$(dpkg --print-architecture),arm64] $uri ${1#* }" >"$lists.list"
        apt-get "${options[@]}" update
    fi
    shift
    apt-get "${options[@]}" "$@"
}

# Unpacks Debian's packages without installing them.
from_debian() (
    prefix=$1
    shift
    mkdir -p "$prefix"
    cd "$(mktemp -d -p "$scratch")"
    private_apt "deb ${release:-bookworm} main non-free" download "$@"
    for package in *.deb; do
        # The static math libraries are gigabytes that no test links.
        dpkg-deb --fsys-tarfile "$package" | tar -x -C "$prefix" --exclude '*/libcu[bfrs]*_static*.a' \
            --exclude '*/libnpp*.a' --exclude './usr/share/doc'
        rm "$package"
    done
)

# uv and py-rattler get all the rest. Debian's own Python comes without pip.
installers() {
    local prefix=$1 pip=(-m pip)
    if "$system_python" -c 'import ensurepip' 2>/dev/null; then
        "$system_python" -m venv "$prefix"
    else
        "$system_python" -m venv --without-pip "$prefix"
        from_debian "$scratch/pip" python3-pip-whl
        pip=("$(echo "$scratch"/pip/usr/share/python-wheels/pip-*.whl)/pip")
    fi
    "$prefix/bin/python" "${pip[@]}" install -q --no-cache-dir uv py-rattler
}

# Links in PREFIX/links stand in for the programs that the system lacks.
programs() {
    local prefix=$1 name missing=()
    for name in git curl xz zsh fish ninja; do
        PATH=/usr/bin:/bin command -v $name >/dev/null || missing+=("$name")
    done
    [ ${#missing[@]} = 0 ] || from_conda_forge "$prefix" "${missing[@]}"
    mkdir -p "$prefix/links"
    for name in "${missing[@]}"; do ln -s "../bin/$name" "$prefix/links"; done
    [ -e /usr/bin/cmake ] || ln -s ../../tools/bin/cmake "$prefix/links"
    # man-db cannot run unpacked. mandoc can, but it makes bold by overstriking.
    if [ ! -e /usr/bin/man ]; then
        from_debian "$prefix" mandoc
        # shellcheck disable=SC2016 # the new script expands these
        printf '#!/bin/bash\nset -o pipefail\n%q -c -O "width=${MANWIDTH:-78}" "$@" | sed "s/.\\x08//g"\n' \
            "$prefix/usr/bin/mman" >"$prefix/links/man"
        chmod +x "$prefix/links/man"
    fi
}

debian_toolkit() {
    local prefix=$1
    from_debian "$prefix" nvidia-cuda-toolkit nvidia-cuda-dev libcudart11.0 libcub-dev \
        libthrust-dev libcu++-dev
    # The packages name /usr outright; point them at this copy.
    sed -i "s|/usr/lib/|$prefix/usr/lib/|g" "$prefix/usr/bin/nvcc" "$prefix/etc/nvcc.profile"
    ln -sf "$prefix/etc/nvcc.profile" "$prefix/usr/lib/nvidia-cuda-toolkit/bin/nvcc.profile"
    printf 'INCLUDES += "-I%s/usr/include"\n' "$prefix" >>"$prefix/etc/nvcc.profile"
}

# qemu, a cross compiler with the shim's libraries, and in PREFIX/links the names g++ and gcc for it.
debian_arm() {
    local prefix=$1 name
    from_debian "$prefix" qemu-user-static {cpp,gcc,g++}-12-aarch64-linux-gnu binutils-aarch64-linux-gnu \
        {libc6,libc6-dev,linux-libc-dev,libgcc-s1,libgcc-12-dev,libstdc++6,libstdc++-12-dev}-arm64-cross \
        lib{inih,md,bsd,jansson}-dev:arm64
    find "$prefix/usr/bin" -name 'qemu-*' ! -name qemu-aarch64-static -delete
    rm "$prefix"/usr/lib/aarch64-linux-gnu/*.so
    mkdir "$prefix/links"
    for name in cc:gcc gcc:gcc c++:g++ g++:g++; do
        printf '#!/bin/bash\nLD_LIBRARY_PATH=%q exec %q --sysroot=%q "$@"\n' "$prefix/usr/lib/x86_64-linux-gnu" \
            "$prefix/usr/bin/aarch64-linux-gnu-${name#*:}-12" "$prefix" >"$prefix/links/${name%:*}"
    done
    chmod +x "$prefix"/links/*
}

# The release tarballs that libraries.sh pins, as Debian 13 keeps them, under their makers' names.
tarballs() (
    mkdir "$1"
    cd "$1"
    for pair in libinih_59:inih-r59 libmd_1.1.0:libmd-1.1.0 libbsd_0.12.2:libbsd-0.12.2 jansson_2.14:jansson-2.14; do
        read -r uri file _ < <(private_apt 'deb-src trixie main' source --print-uris "${pair%_*}" |
            grep -E "/${pair%:*}\.orig\.tar\.[gx]z'")
        /usr/lib/apt/apt-helper -qq -o "APT::Sandbox::User=$(id -un)" download-file "${uri//\'/}" \
            "$PWD/${pair#*:}${file#*.orig}"
    done
)

# The oldest pip, one from between and the newest, and in PREFIX/wheels what their builds ask for.
wheelhouse() {
    local pip requirement
    for pip in oldest==22.0.4 middle==24.3.1 newest; do
        uv_install --python "$python" --compile-bytecode --target "$1/${pip%%=*}" "pip${pip#"${pip%%=*}"}"
    done
    for requirement in setuptools setuptools==69.5.1 wheel packaging psutil numpy==1.26.4; do
        PYTHONPATH=$1/newest "$python" -m pip download -q --no-cache-dir --no-deps -d "$1/wheels" "$requirement"
    done
}

# What `make lint` and `make test-matrix` need installed. It takes root only while one is missing.
system_packages() {
    local missing=() package as_root=()
    for package in g++ g++-11 make git curl xz-utils pkg-config libinih-dev libbsd-dev libjansson-dev \
        clang clang-format clang-tidy libclang-rt-dev shellcheck cmake ninja-build zsh fish man-db \
        python3-venv python3-dev gcc-12-locales; do
        dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

is_stored() { [ -e "$store/$1/.complete" ]; }

provide() {
    local name=$1 prefix=$store/$1 version=${1##*-} setuptools
    is_stored "$name" && return
    echo "provision: $name"
    rm -rf "$prefix"
    case $name in
    installers) installers "$prefix" ;;
    programs) programs "$prefix" ;;
    tarballs) tarballs "$prefix" ;;
    wheelhouse) wheelhouse "$prefix" ;;
    cuda-12.[16])
        from_conda_forge "$prefix" "cuda-version=$version" "${compiler[@]}" "${for_pytorch[@]}"
        ;;
    cuda-*) from_conda_forge "$prefix" "cuda-version=$version" "${compiler[@]}" ;;
    gcc-*) from_conda_forge "$prefix" "gxx_impl_linux-64=$version" ;;
    python-*) from_conda_forge "$prefix" "python=$version" ;;
    caches) from_conda_forge "$prefix" ccache sccache ;;
    micromamba) from_conda_forge "$prefix" micromamba ;;
    debian-11.8) debian_toolkit "$prefix" ;;
    debian-sccache) from_debian "$prefix" sccache ;;
    debian-glibc) release=testing from_debian "$prefix" libc6-dev linux-libc-dev libcrypt-dev ;;
    debian-arm) debian_arm "$prefix" ;;
    pypi-cuda-13) python_environment "$prefix" 'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.*' ;;
    pypi-nvcc-*) python_environment "$prefix" --no-deps "nvidia-cuda-nvcc==$version.*" ;;
    pypi-arm)
        uv_install --python "$python" --target "$prefix" --python-platform aarch64-manylinux_2_28 \
            'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.2.*'
        ;;
    torch-*)
        # Triton is half a gigabyte that no build uses.
        echo triton >"$scratch/excluded"
        # PyTorch 1 cannot import a new setuptools. Isolated builds and the newest PyTorch bring one.
        case $version in 1.* | 2.7.*) setuptools='setuptools<66' ;; *) setuptools='setuptools<80' ;; esac
        python_environment "$prefix" --excludes "$scratch/excluded" "torch==$version" 'numpy<2' \
            "$setuptools" wheel ninja packaging
        ;;
    tools) python_environment "$prefix" pytest pytest-xdist ruff mypy uv cmake meson build hatchling ;;
    *)
        echo "provision: unknown name '$name'" >&2
        exit 2
        ;;
    esac
    # These serve only a running GPU, and without them `make test` fits in 8 GB.
    find "$prefix" \( -name 'libcudnn_engines_precompiled.so*' -o -name 'libcusolverMg.so*' \) -delete
    touch "$prefix/.complete"
}

# Every PyTorch here has wheels for Python 3.11, and extensions need its headers.
suits_extensions() {
    "$1" -c 'import os, sys, sysconfig
sys.exit(sys.version_info[:2] != (3, 11) or not os.path.exists(sysconfig.get_path("include") + "/Python.h"))'
}

names=()
for name in "${@:-test}"; do
    case $name in
    system) system_packages ;;
    test) names+=("${for_test[@]}") ;;
    matrix) names+=("${for_test[@]}" "${for_matrix[@]}") ;;
    *) names+=("$name") ;;
    esac
done
from_pypi=() others=()
for name in "${names[@]}"; do
    is_stored "$name" && continue
    case $name in
    torch-* | tools | pypi-* | wheelhouse) from_pypi+=("$name") ;;
    *) others+=("$name") ;;
    esac
done
[ $((${#from_pypi[@]} + ${#others[@]})) -gt 0 ] || exit 0

mkdir -p "$store"
exec 9>"$store/lock"
flock 9
# The installers' caches lie on the store's file system, so that their files are linked, not copied.
scratch=$store/scratch
rm -rf "$scratch"
mkdir "$scratch"
trap 'wait; rm -rf "$scratch"' EXIT

system_python=${PYTHON:-python3}
python=$system_python
provide installers
if ! suits_extensions "$python"; then
    provide python-3.11
    python=$store/python-3.11/bin/python
fi
python=$("$python" -c 'import sys; print(sys.executable)')
# Two at a time, since each spends part of its time waiting.
(for name in "${from_pypi[@]}"; do provide "$name"; done) &
for name in "${others[@]}"; do provide "$name"; done
wait $!
