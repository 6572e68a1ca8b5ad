#!/bin/bash
# Installs the Debian or Ubuntu packages that are missing for the named groups, and says which.
set -euo pipefail

# What Blender's bpy wheels load.
for_bpy="libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxt6"

declare -A groups=(
    [build]="gcc g++ make pkgconf ocl-icd-opencl-dev libzmq3-dev libmsgpack-dev libsqlite3-dev libsodium-dev
        libzstd-dev libxxhash-dev libembree-dev libopenexr-dev zlib1g-dev libpng-dev libjpeg-dev libwebp-dev
        libstb-dev libjansson-dev libmeshoptimizer-dev libdraco-dev libassimp-dev libcglm-dev uthash-dev
        libsmartcols-dev libmicrohttpd-dev pocl-opencl-icd"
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
((${#missing[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. Going on, in the hope that you have the likes of: ${missing[*]}" >&2
    exit 0
fi
echo "Installing: ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
        echo "That needs root, and there is no sudo. As root, run: $0 $*" >&2
        exit 1
    fi
    apt=(sudo "${apt[@]}")
fi
# One source that is out of reach need not stop the others from serving.
"${apt[@]}" update || true
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
