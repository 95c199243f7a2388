#!/usr/bin/env bash
# Gets the real toolkits, compilers and PyTorch wheels that the tests run on. Safe to run again.
# usage: provision.sh [NAME...]   (default: all that `make test` needs)
set -euo pipefail

store=${NVCC_SHIM_TEST_STORE:-${XDG_CACHE_HOME:-$HOME/.cache}/nvcc-shim-tests}
python=${PYTHON:-python3}
compiler=(cuda-nvcc-impl cuda-cudart-dev cuda-cccl)
for_pytorch=(libcublas-dev libcusparse-dev libcusolver-dev libcurand-dev cuda-profiler-api
    cuda-nvrtc-dev cuda-driver-dev cuda-cuobjdump)

from_conda_forge() {
    local prefix=$1
    shift
    micromamba create -q -y -r "$store/mamba" -p "$prefix" --override-channels -c conda-forge "$@"
}

python_environment() {
    local prefix=$1
    shift
    "$python" -m venv "$prefix"
    "$prefix/bin/python" -m pip install -q --upgrade pip
    "$prefix/bin/python" -m pip install -q --no-compile "$@"
}

# Unpacks Debian's packages without installing them or changing apt's own lists.
from_debian() {
    local prefix=$1 apt=$1/apt
    shift
    mkdir -p "$apt/lists/partial"
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' |
        sed -n '1s/.*/deb & bookworm main non-free/p' >"$apt/sources.list"
    local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$apt/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=
        -o "APT::Sandbox::User=$(id -un)")
    apt-get "${options[@]}" update
    (cd "$apt" && apt-get "${options[@]}" download "$@")
    for package in "$apt"/*.deb; do
        # The static math libraries are gigabytes that no test links.
        dpkg-deb --fsys-tarfile "$package" | tar -x -C "$prefix" --exclude '*/libcu[bfrs]*_static*.a' \
            --exclude '*/libnpp*.a' --exclude './usr/share/doc'
    done
    rm -r "$apt"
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

# The one step that needs root, and only while a package is missing.
system_packages() {
    local missing=() package as_root=()
    for package in g++ g++-11 make git curl xz-utils pkg-config libinih-dev libbsd-dev libjansson-dev \
        clang clang-format clang-tidy libclang-rt-dev shellcheck cmake ninja-build zsh fish man-db \
        python3-venv python3-dev; do
        dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
    done
    if ! command -v micromamba >/dev/null; then
        echo "provision: install micromamba first; the real toolkits come from conda-forge" >&2
        exit 1
    fi
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

provide() {
    local name=$1 prefix=$store/$1 version=${1##*-}
    [ -e "$prefix/.complete" ] && return
    echo "provision: $name"
    rm -rf "$prefix"
    case $name in
    cuda-12.[16])
        from_conda_forge "$prefix" "cuda-version=$version" "${compiler[@]}" "${for_pytorch[@]}"
        ;;
    cuda-*) from_conda_forge "$prefix" "cuda-version=$version" "${compiler[@]}" ;;
    debian-11.8) debian_toolkit "$prefix" ;;
    debian-sccache) from_debian "$prefix" sccache ;;
    gcc-*) from_conda_forge "$prefix" "gxx_impl_linux-64=$version" ;;
    caches) from_conda_forge "$prefix" ccache sccache ;;
    pypi-cuda-13) python_environment "$prefix" 'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.*' ;;
    pypi-nvcc-*) python_environment "$prefix" --no-deps "nvidia-cuda-nvcc==$version.*" ;;
    torch-*) python_environment "$prefix" "torch==$version" 'numpy<2' 'setuptools<80' wheel ninja packaging ;;
    tools) python_environment "$prefix" pytest pytest-xdist ruff mypy uv cmake meson build hatchling ;;
    *)
        echo "provision: unknown name '$name'" >&2
        exit 2
        ;;
    esac
    touch "$prefix/.complete"
}

mkdir -p "$store"
[ $# -gt 0 ] || set -- tools cuda-12.1 cuda-12.6 cuda-12.9 cuda-13.0 gcc-14 caches debian-11.8 \
    debian-sccache pypi-cuda-13 pypi-nvcc-13.5 torch-2.7.1 torch-1.13.1
# Two at a time, since each spends part of its time waiting; conda's must not overlap.
lanes=("" "")
for name; do
    case $name in
    system) system_packages ;;
    torch-* | tools | pypi-*) lanes[0]+=" $name" ;;
    *) lanes[1]+=" $name" ;;
    esac
done
(for name in ${lanes[0]}; do provide "$name"; done) &
for name in ${lanes[1]}; do provide "$name"; done
wait $!
