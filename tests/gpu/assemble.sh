#!/usr/bin/env bash
# assemble.sh BUILD FOLDER: gathers the GPU tests of a finished build into a new folder that can be
# moved to another machine, with the libraries that a plain system lacks.
set -euo pipefail
build=$1 bundle=$2 source=$(realpath "$(dirname "$0")/../..")
mkdir "$bundle" "$bundle"/{bin,lib,share}
cp "$source/tests/gpu/run" "$bundle"
cp -r "$source/include" "$bundle"
cp -r "$source"/{tests/gpu/spins.py,tools/doctor/spin.ptx,python/core,src/in_process.hpp,benchmarks/{tables.sql,torch_profiler.py}} "$bundle/share"
cp "$build/librunsheet-main.a" "$bundle/lib"

for file in "$build"/tools/{runsheet,runsheet-doctor,librunsheet-injection.so} \
    "$build"/tests/gpu/gpu_{play,record,subject,cost,{runtime,programs,torch}_test}; do
    strip "$file" -o "$bundle/bin/${file##*/}"
    mapfile -t libraries < <(ldd "$file" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so/ { print $3 }')
    ((${#libraries[@]} > 0)) || continue
    cp --update "${libraries[@]}" "$bundle/lib"
    # shellcheck disable=SC2016 # The loader expands it.
    patchelf --set-rpath '$ORIGIN/../lib' "$bundle/bin/${file##*/}"
done
mkdir "$bundle/python"
cp -r "$source/python/runsheet" "$bundle/python"
cp "$source/python/launcher.py" "$bundle/bin/runsheet-torch"
chmod +x "$bundle/bin/runsheet-torch"
for file in "$build"/python/runsheet/_core*.so; do
    [[ ! -e $file ]] || strip "$file" -o "$bundle/python/runsheet/${file##*/}"
done
