#!/bin/bash
# Installs the Debian or Ubuntu packages that are missing for the named groups, and says which. The group "build"
# also takes OpenImageIO, through openimageio.sh, and the libraries of the importers that are written in Python.
set -euo pipefail
here=$(dirname "$0") command_line="$0 $*"

# What Blender's bpy wheels load.
for_bpy="libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxt6"

declare -A groups=(
    [build]="gcc g++ make pkgconf ocl-icd-opencl-dev libzmq3-dev libmsgpack-dev libsqlite3-dev libsodium-dev
        libzstd-dev libxxhash-dev libembree-dev zlib1g-dev libfmt-dev python3-pip
        libjansson-dev libmeshoptimizer-dev libdraco-dev libcglm-dev uthash-dev
        libsmartcols-dev libavif-dev libzip-dev libmicrohttpd-dev pocl-opencl-icd bubblewrap"
    [test]="libcmocka-dev python3-pytest python3-pytest-xdist python3-numpy python3-openimageio python3-zmq
        python3-msgpack python3-prometheus-client openimageio-tools oclgrind tmux zsh man-db ffmpeg iproute2
        openssh-client patchelf xz-utils"
    # Large programs and servers. Without them the tests that need them are skipped.
    [test-extra]="blender chromium chromium-driver python3-selenium openssh-server systemd $for_bpy"
    [drivers]="clang-15 rocm-device-libs libigc1 libigdfcl1"
    [dist]="patchelf xz-utils"
    [deb]="debhelper"
    [lint]="git clang-format-14 clang-tidy-14 flake8 mypy shellcheck"
    [fuzz]="clang libclang-rt-dev"
    [slurm]="slurmctld slurmd slurm-client munge"
    [bench]="time $for_bpy"
)

missing=()
for group in "${@:-build}"; do
    if [[ ! -v "groups[$group]" ]]; then
        echo "usage: $0 [GROUP]...   where a GROUP is one of: ${!groups[*]}" >&2
        exit 2
    fi
    for package in ${groups[$group]}; do
        [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) == *(*$'\n')installed* ]] ||
            missing+=("$package")
    done
done

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "That needs root, and there is no sudo. As root, run: $command_line" >&2
        exit 1
    fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Going on, in the hope that you have the likes of: $*" >&2
        return
    fi
    echo "Installing: $*" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
    # One source that is out of reach need not stop the others from serving.
    as_root "${apt[@]}" update || true
    as_root "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# install_fetched WHAT FOLDER COMMAND... has the command make a new folder, whose name it appends. That is fetched as
# the user, whose settings for pip sudo would drop, and it takes its place only once it is whole.
install_fetched() (
    local folder=$2 as_owner=
    [[ ! -d $folder ]] || return 0
    echo "Installing: $1, in $folder" >&2
    fetched=$(mktemp -d)
    trap 'rm -rf "$fetched"' EXIT
    "${@:3}" "$fetched/files"
    mkdir -p "$(dirname "$folder")" 2>/dev/null && [[ -w $(dirname "$folder") ]] || as_owner=as_root
    $as_owner install -d -m 755 "$folder.new"
    $as_owner cp -rT --preserve=mode,timestamps "$fetched/files" "$folder.new"
    $as_owner mv -T "$folder.new" "$folder"
)

if ((${#missing[@]})); then
    install_packages "${missing[@]}"
fi
if [[ " ${*:-build} " == *" build "* ]]; then
    install_fetched OpenImageIO "$("$here/openimageio.sh" --where)" "$here/openimageio.sh"
    importers=(/usr/bin/python3 "$here/../python/sheaf/importers/main.py")
    install_fetched "the importers' libraries" "$("${importers[@]}" where)" "${importers[@]}" install
fi
