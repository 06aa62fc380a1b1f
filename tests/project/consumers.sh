#!/usr/bin/env bash
# consumers.sh WAY SOURCE [NVCC]: builds and runs a user's program in an empty folder, with the
# snippets of docs/building.md and docs/guide-struct.md.
set -euxo pipefail
way=$1 source=$2 nvcc=${3:-} work=$PWD
given_flags=${CXXFLAGS:-}
export CXXFLAGS=-O0 # Quicker to build.
# Several ways compile the same files, each in a folder of its own.
export CCACHE_BASEDIR=$work
cp "$source/tests/project/consumer.cpp" bench.cpp
cp "$source/tests/project/consumer.cu" bench.cu
cp "$source/examples/schemas.cpp" .
[[ -z $nvcc ]] || PATH=$(dirname "$nvcc"):$PATH

quoted() { "$source/tests/project/blocks.sh" "$source/docs/building.md" "$@"; }

guided() { "$source/tests/project/blocks.sh" "$source/docs/guide-struct.md" "$@"; }

check() { # PROGRAM
    rm -rf output
    "$1" --repeat 2 --iterations-per-run 3
    grep -F '"read_bytes":[21,21]' output/results.jsonl
}

check_gpu() { # PROGRAM, whose launch must fail.
    { "$1" --repeat 2 || (($? == 1)); } | grep 'CUDA error\|CUDA cannot start'
}

commit() { # FOLDER TAG
    git -C "$1" init --quiet
    git -C "$1" add --all
    git -C "$1" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message test
    git -C "$1" -c tag.gpgsign=false tag "$2"
}

clone() {
    mkdir -p upstream subprojects
    tar -C "$source" --exclude='./build*' --exclude=./.git --exclude=./output -cf - . | tar -C upstream -xf -
    commit upstream pinned
}

unpack() { # FOLDER
    clone
    (cd upstream && eval "$(quoted sh 1)")
    mkdir "$1"
    tar -xf upstream/build-dist/meson-dist/runsheet-*.tar.xz -C "$1" --strip-components=1
}

subproject() { # MESON OPTION...
    guided meson >meson.build
    if [[ $way == archive ]]; then
        unpack subprojects/runsheet
        sed -i "s/dependency('runsheet-main')/dependency('runsheet-main', fallback: 'runsheet')/" meson.build
    else
        clone
        guided ini | sed "s|URL|file://$work/upstream|; s/COMMIT/pinned/" >subprojects/runsheet.wrap
    fi
    echo "executable('schemas', 'schemas.cpp', dependencies: dependency('runsheet'))" >>meson.build
    if [[ $way == subproject ]]; then
        quoted meson 1 >>meson.build
        [[ -z $nvcc ]] || quoted meson 2 >>meson.build
    fi
    CXX="$(command -v ccache) ${CXX:-c++}" meson setup out --force-fallback-for=runsheet "$@"
    meson compile -C out ./schemas
    out/schemas | grep -F '"wait_s":0.0015'
}

# A repository made from the system's copy of a dependency stands in for its upstream, so that the
# wrap and its overlay are tried with no network.
mirror() { # WRAP FOLDER HEADER...
    local wrap=$source/subprojects/$1.wrap folder=$work/mirrors/$1 into=$2
    shift 2
    mkdir -p "$folder/$into"
    cp -r "$@" "$folder/$into"
    commit "$folder" "$(sed -n 's/^revision = //p' "$wrap")"
    git config --global "url.file://$folder.insteadOf" "$(sed -n 's/^url = //p' "$wrap")"
}

case $way in
subproject)
    subproject -Drunsheet:program=true
    meson compile -C out
    check out/bench
    meson compile -C out sheet | grep consumer/
    [[ -z $nvcc ]] || check_gpu out/gpu_bench
    ;;
archive)
    subproject
    meson compile -C out
    check out/bench
    [[ $(meson introspect out --targets | grep -o '"defined_in"' | wc -l) == 3 ]]
    [[ $(meson introspect out --tests) == '[]' ]]
    ;;
wraps)
    if [[ ! -d /usr/include/boost/describe ]]; then
        echo "skipped: trying the wraps needs Boost in /usr/include" && exit 77
    fi
    export GIT_CONFIG_GLOBAL=$work/gitconfig GIT_ALLOW_PROTOCOL=file
    for library in describe hana mp11; do
        mirror "boost-$library" include/boost "/usr/include/boost/$library"{,.hpp}
    done
    subproject --wrap-mode=forcefallback
    # The other ways compile the harness from these same headers, so here it is only preprocessed.
    ninja -C out -t commands bench | grep ' -c .*src/flags.cpp$' | sed 's/ -MD .* -c / -M /' | (cd out && sh) >included
    grep -q subprojects/boost-hana/ included
    [[ $(grep -c /usr/include/boost/ included) == 0 ]]
    ;;
installed)
    unpack unpacked
    cd unpacked
    # With the options of the build under test, ccache has every object already.
    CCACHE_DIR=$(ccache --get-config cache_dir || true) CXXFLAGS=$given_flags HOME=$work/home \
        eval "$(quoted sh 2 | sed "s/^meson setup /&-Dwerror=${WERROR:-false} /")"
    cd "$work"
    [[ $(pkg-config --modversion runsheet) == 0.* ]]
    [[ -z $(find home -name '*libcu*' -o -name '*stand_in*' -o -name replay) ]]
    if [[ -e home/.local/bin/runsheet ]]; then runsheet profile -- true; fi
    mv home/.local moved
    PKG_CONFIG_PATH=$work/moved/lib/pkgconfig eval "$(quoted sh 3)"
    check ./bench
    read -ra flags < <(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs runsheet)
    g++ -std=c++20 schemas.cpp "${flags[@]}"

    quoted cmake 1 >CMakeLists.txt
    printf '%s\n' 'add_executable(schemas schemas.cpp)' 'target_link_libraries(schemas runsheet::runsheet)' >>CMakeLists.txt
    cmake -S . -B out -G Ninja -DCMAKE_PREFIX_PATH="$work/moved"
    cmake --build out
    check out/bench

    [[ -n $nvcc ]] || exit 0
    PKG_CONFIG_PATH=$work/moved/lib/pkgconfig eval "$(quoted sh 4)"
    quoted cmake 2 >CMakeLists.txt
    cmake -S . -B out-cuda -G Ninja -DCMAKE_PREFIX_PATH="$work/moved"
    cmake --build out-cuda
    check_gpu ./bench
    check_gpu out-cuda/bench
    ;;
cmake)
    clone
    fetch=$(quoted cmake 3 | sed "s|URL|file://$work/upstream|; s/COMMIT/pinned/")
    # The second takes the sources where the first has put them, so that ccache knows them.
    for take in "$fetch" 'add_subdirectory(out/_deps/runsheet-src runsheet)'; do
        take=$take awk '/find_package/ { print ENVIRON["take"]; next } 1' <(quoted cmake "$([[ -n $nvcc ]] && echo 2 || echo 1)") >CMakeLists.txt
        printf '%s\n' 'add_executable(cpu_bench bench.cpp)' 'target_link_libraries(cpu_bench runsheet::main)' >>CMakeLists.txt
        rm -f out/{CMakeCache.txt,bench,cpu_bench}
        launcher=$(command -v ccache || true)
        CMAKE_CXX_COMPILER_LAUNCHER=$launcher CMAKE_CUDA_COMPILER_LAUNCHER=$launcher cmake -S . -B out -G Ninja
        cmake --build out
        check out/cpu_bench
        [[ -z $nvcc ]] || check_gpu out/bench
    done
    ;;
nvcc)
    cp bench.cpp bench.cu
    "${nvcc:?the compiler}" -std=c++20 -I"$source/include" bench.cu -o bench
    check ./bench
    ;;
*) exit 2 ;;
esac
