#!/bin/bash
# Fetches OpenImageIO as its makers build it, and lays it out in a new folder: lib/, include/ and licences/.
# Their wheel holds the library with its codecs built in, and their source archive holds the headers.
# usage: openimageio.sh FOLDER      makes that folder. deploy/setup.sh does this for you
#        openimageio.sh --where     prints the folder in which the Makefile looks: $OPENIMAGEIO, if that is set
set -euo pipefail
major=3 minor=1 patch=20
version=$major.$minor.$patch.0

if [[ ${1:?name a folder} == --where ]]; then
    echo "${OPENIMAGEIO:-/usr/local/lib/sheaf-openimageio-$version}"
    exit
fi
folder=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python=/usr/bin/python3

# Reads its requirements from standard input.
download() {
    cat >"$work/requirements"
    $python -m pip download --quiet --no-cache-dir --no-deps --require-hashes -r "$work/requirements" "$@"
}

# Any Python's wheel would do, since only the C++ library is taken. The hashes are for x86-64 and AArch64.
download -d "$work" --only-binary :all: --python-version 3.11 --platform "manylinux_2_28_$(uname -m)" <<END
OpenImageIO==$version \
    --hash=sha256:bc7a3c9d867584380f9ef81a37d867015ed262a641d638997104e9b7500958b5 \
    --hash=sha256:bab7866ac957f99f811b9702c2705b78111a3d29624684f7fec23a62fbfe9144
END
$python -m zipfile -e "$work"/openimageio-*.whl "$work/wheel"

# pip saves a source archive only after its build system has described it. Left to itself, pip would fetch and
# run whichever version of that system is the latest.
download -d "$work/backend" --only-binary :all: <<END
scikit-build-core==0.12.2 --hash=sha256:6ea4730da400f9a998ec3287bd3ebc1d751fe45ad0a93451bead8618adbc02b1
packaging==26.4 --hash=sha256:81383611a09c1bc0b08b76e0fd5829d7c6824c65b27a6aee339da133f4233ea2
pathspec==1.1.1 --hash=sha256:a00ce642f577bf7f473932318056212bc4f8bfdf53128c78bbd5af0b9b20b189
END
for wheel in "$work"/backend/*.whl; do
    $python -m zipfile -e "$wheel" "$work/backend"
done
PYTHONPATH=$work/backend SKBUILD_WHEEL_CMAKE=false download -d "$work" --no-binary :all: --no-build-isolation <<END
OpenImageIO==$version --hash=sha256:2617e2badb54ce08a808b4561d4b8a0317431d57529b1265102feb7a98f516f5
END
tar -C "$work" --strip-components=2 --no-same-owner -xf "$work"/openimageio-*.tar.gz "openimageio-$version/src/include"

# The two things that CMake would add to the headers. The values are those of the wheel's build.
headers=$work/include/OpenImageIO
sed -e "s/@PROJECT_VERSION_MAJOR@/$major/; s/@PROJECT_VERSION_MINOR@/$minor/; s/@PROJECT_VERSION_PATCH@/$patch/" \
    -e "s/@PROJECT_VERSION_TWEAK@/0/; s/@PROJECT_VERSION_RELEASE_TYPE@//" \
    -e "s/@PROJ_NAMESPACE@/OpenImageIO/g; s/@PROJ_VERSION_NAMESPACE@/v${major}_$minor/g" \
    -e "s/@Imath_VERSION_MAJOR@/3/; s/@Imath_VERSION_MINOR@/1/; s/@CMAKE_CXX_STANDARD@/17/" \
    -e "s/#cmakedefine01 OIIO_TBB/#define OIIO_TBB 0/" "$headers/oiioversion.h.in" >"$headers/oiioversion.h"
mkdir "$headers/detail/fmt"
for header in format ostream printf std; do
    echo "#include <fmt/$header.h>" >"$headers/detail/fmt/$header.h"
done

mkdir "$work/whole"
mv "$work/include" "$work/wheel/OpenImageIO/lib" "$work/whole"
mv "$work"/wheel/*.dist-info/licenses "$work/whole/licences"
chmod -R a+rX "$work/whole"
mv -T "$work/whole" "$folder"
