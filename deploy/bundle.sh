#!/bin/bash
# Makes an installed folder relocatable: puts the libraries of its bin/sheaf in lib/, with their licences.
# usage: bundle.sh FOLDER [LIBRARY]...    those are the paths of what it loads on demand
set -euo pipefail
folder=$1
on_demand=("${@:2}")
plugin=libsheaf-oiio.so

# These must be the node's own: an older copy can stop its OpenCL driver from loading.
system='^(ld-linux.*|libc|libm|libdl|librt|libpthread|libresolv|libmvec|libstdc\+\+|libgcc_s)\.so'

# Prints each one's name and path.
list_libraries() {
    ldd "$folder/bin/sheaf" "$folder/lib/sheaf/$plugin" "${on_demand[@]}" | awk '$2 == "=>" { print $1, $3 }'
    for path in "${on_demand[@]}"; do
        echo "$(basename "$path") $path"
    done
}

mkdir -p "$folder/lib" "$folder/share/doc/sheaf/licences"
patterns=()
while read -r name path; do
    [[ $name =~ $system ]] && continue
    install -m 644 "$path" "$folder/lib/$name"
    patchelf --set-rpath "\$ORIGIN" "$folder/lib/$name"
    # What `make install` put in lib/sheaf is from no package, and came with its licences.
    [[ $path == */lib/sheaf/* ]] || patterns+=("*/$(basename "$(dirname "$path")")/$name")
done < <(list_libraries | sort -uk1,1)
strip -o "$folder/lib/$plugin" "$folder/lib/sheaf/$plugin"
patchelf --set-rpath "\$ORIGIN" "$folder/lib/$plugin"
rm -r "$folder/lib/sheaf"

dpkg-query -S "${patterns[@]}" | cut -d: -f1 | sort -u | while read -r package; do
    # Slim container images leave such files out.
    cp "/usr/share/doc/$package/copyright" "$folder/share/doc/sheaf/licences/$package" ||
        echo "warning: the bundle lacks the licence of $package" >&2
done
strip "$folder/bin/sheaf"
patchelf --set-rpath "\$ORIGIN/../lib" "$folder/bin/sheaf"
