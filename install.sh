#!/bin/sh
# Builds nvcc-shim and installs it into a folder of its own. Needs no root.
set -eu

usage="usage: install.sh [--prefix DIR] [--no-modify-path] [--uninstall] [--check]

  --prefix DIR      the shim's own folder (default: ~/.local/share/nvcc-shim)
  --no-modify-path  do not offer to add the PATH line to your shell's start-up file
  --uninstall       remove the programs and that line; fetched toolkits and trust records stay
  --check           only check that the system has the compiler and libraries; download nothing"
mark='# added by nvcc-shim'
source=$(cd "$(dirname "$0")" && pwd)
prefix=${XDG_DATA_HOME:-${HOME:-}/.local/share}/nvcc-shim
newline='
'
action=install
modify_path=yes

say() { printf 'nvcc-shim: %s\n' "$1" >&2; }

fail() {
    say "$1"
    printf '  fix:     %s\n' "$2" >&2
    exit 1
}

quoted() { printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"; }

is_shim() { [ ! -L "$1" ] && head -c 4096 "$1" | grep -q 'nvcc-shim:self'; }

refuse_foreign() {
    fail "$prefix/$1 is not the shim's, so it is left alone" 'choose a folder of its own with --prefix'
}

check_prefix() {
    for program in bin/nvcc bin/nvcc-shim; do
        if [ -e "$prefix/$program" ] || [ -L "$prefix/$program" ]; then
            is_shim "$prefix/$program" || refuse_foreign "$program"
        fi
    done
    for link in include lib64 nvvm bin/nvlink; do
        if [ -e "$prefix/$link" ] || [ -L "$prefix/$link" ]; then
            case $(readlink "$prefix/$link") in
            "view/$link" | "../view/$link") ;;
            *) refuse_foreign "$link" ;;
            esac
        fi
    done
    # The links are made first, so they vouch for the folder of headers.
    [ ! -e "$prefix/cures" ] || [ -L "$prefix/nvvm" ] || refuse_foreign cures
}

startup_file() {
    case ${SHELL:-} in
    */zsh) echo "${ZDOTDIR:-$HOME}/.zshrc" ;;
    */fish) echo "${XDG_CONFIG_HOME:-$HOME/.config}/fish/config.fish" ;;
    */bash) echo "$HOME/.bashrc" ;;
    *) echo "$HOME/.profile" ;;
    esac
}

# fish reads this line too.
path_line() { printf 'export PATH=%s:"%s"' "$(quoted "$prefix/bin")" "\$PATH"; }

path_line_numbers() { LC_ALL=C grep -ansxF -e "$(path_line) $mark" -- "$1" | cut -d: -f1; }

offer_path_line() {
    file=$(startup_file)
    if [ "$modify_path" = yes ] && [ -t 0 ] && [ -z "$(path_line_numbers "$file")" ]; then
        printf 'Put the shim first on PATH in %s? [Y/n] ' "$file" >&2
        read -r answer || answer=no
        case $answer in
        '' | [yY]*)
            mkdir -p "$(dirname "$file")"
            [ ! -s "$file" ] || [ "$(tail -c 1 "$file" | wc -l)" = 1 ] || echo >>"$file"
            printf '%s %s\n' "$(path_line)" "$mark" >>"$file"
            ;;
        esac
    fi
    say 'to use it in this shell:'
    printf '  %s\n' "$(path_line)" >&2
}

# A start-up file is bytes in any encoding, and may be a link, so it is rewritten where it lies.
# The shorter text goes over the old one, which needs no free space.
remove_path_line() {
    for file in "$HOME/.bashrc" "$HOME/.profile" "${ZDOTDIR:-$HOME}/.zshrc" \
        "${XDG_CONFIG_HOME:-$HOME/.config}/fish/config.fish"; do
        deletions=$(path_line_numbers "$file" | sed 's/$/d/')
        [ -n "$deletions" ] || continue
        if [ ! -w "$file" ]; then
            say "cannot write $file, so the line that ends in '$mark' stays in it"
            continue
        fi
        kept=$(mktemp)
        LC_ALL=C sed "$deletions" <"$file" >"$kept" ||
            fail "cannot write $kept, so $file is unchanged" "delete its line that ends in '$mark'"
        { cat "$kept" 1<>"$file" && truncate -s "$(wc -c <"$kept")" "$file"; } ||
            fail "cannot rewrite $file" "cat $(quoted "$kept") >$(quoted "$file")"
        rm "$kept"
    done
}

make_build_folder() {
    build=$(mktemp -d)
    trap 'rm -rf "$build"' EXIT
    trap 'exit 1' HUP INT TERM
}

do_check() {
    make_build_folder
    NVCC_SHIM_LIBRARY_DOWNLOAD=never sh "$source/libraries.sh" "$build"
}

do_install() {
    check_prefix
    case $prefix in
    *:* | *"$newline"*)
        fail "$prefix cannot stand in PATH, because it holds a colon or a line break" 'choose another --prefix'
        ;;
    esac
    mkdir -p "$prefix" || fail "cannot make $prefix" 'choose a folder of your own with --prefix'
    # The checkout may be read-only, or hold another user's build. With links to it, make sees
    # neither folder's name, which may hold spaces.
    make_build_folder
    for part in Makefile VERSION libraries.sh config cures docs python shim; do ln -s "$source/$part" "$build"; done
    sh "$source/libraries.sh" "$build/build/libraries"
    folder=$(printf '%s' "$prefix" | sed 's/\$/$$/g')
    make -s -C "$build" -j"$(nproc)" BUILD=build DOOR="$folder" SHARE="$folder/share" install-door
    say "installed $("$prefix/bin/nvcc-shim" --version) in $prefix"
    "$prefix/bin/nvcc-shim" door || true
    offer_path_line
}

do_uninstall() {
    [ -e "$prefix/bin/nvcc-shim" ] || fail "nvcc-shim is not installed in $prefix" 'name its folder with --prefix'
    check_prefix
    cd "$prefix"
    rm -f bin/nvcc bin/nvcc-shim bin/nvlink include lib64 nvvm view moved door.lock \
        share/man/man1/nvcc-shim.1 share/man/man5/nvccrc.5 share/zsh/site-functions/_nvcc-shim \
        share/bash-completion/completions/nvcc-shim share/fish/vendor_completions.d/nvcc-shim.fish
    rm -rf cures holds
    rmdir -p bin share/man/man1 share/man/man5 share/zsh/site-functions \
        share/bash-completion/completions share/fish/vendor_completions.d 2>/dev/null || true
    [ "$modify_path" = no ] || remove_path_line
    rmdir "$prefix" 2>/dev/null || say "fetched toolkits, views and trust records stay in $prefix"
    say "uninstalled; where you ran 'nvcc-shim enable', delete nvcc_shim, nvcc_shim.pth and nvcc_shim.start from site-packages"
}

while [ $# -gt 0 ]; do
    case $1 in
    --prefix)
        [ -n "${2:-}" ] || fail '--prefix needs a folder' 'install.sh --help'
        prefix=$2
        shift
        ;;
    --prefix=?*) prefix=${1#*=} ;;
    --no-modify-path) modify_path=no ;;
    --uninstall) action=uninstall ;;
    --check) action=check ;;
    -h | --help)
        echo "$usage"
        exit
        ;;
    *) fail "unknown option '$1'" 'install.sh --help' ;;
    esac
    shift
done

HOME=${HOME:-/nonexistent}
case $prefix in
\~/*) prefix=$HOME/${prefix#??} ;;
esac
prefix=$(realpath -sm -- "$prefix")

case $action in
install) do_install ;;
uninstall) do_uninstall ;;
check) do_check ;;
esac
