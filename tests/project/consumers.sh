#!/usr/bin/env bash
# consumers.sh WAY SOURCE BUILD: builds and runs a user's program outside the checkout.
set -euxo pipefail
way=$1 source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$source/tests/project/consumer.cpp" "$source/examples/schemas.cpp" .

check() { # FOLDER
    "$1/consumer" --repeat 2 --iterations-per-run 3
    grep -F '"read_bytes":[21,21]' output/results.jsonl
    "$1/schemas" | grep -F '"wait_s":0.0015'
}

commit() { # FOLDER TAG
    git -C "$1" init --quiet
    git -C "$1" add --all
    git -C "$1" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message test
    git -C "$1" -c tag.gpgsign=false tag "$2"
}

subproject() { # MESON OPTION...
    mkdir -p upstream subprojects
    tar -C "$source" --exclude=./build --exclude=./.git --exclude=./output -cf - . | tar -C upstream -xf -
    commit upstream pinned
    printf '%s\n' '[wrap-git]' "url = file://$work/upstream" 'revision = pinned' '[provide]' \
        'dependency_names = runsheet, runsheet-main' >subprojects/runsheet.wrap
    cat >meson.build <<'END'
project('consumer', 'cpp', default_options: ['cpp_std=c++20'])
executable('schemas', 'schemas.cpp', dependencies: dependency('runsheet'))
executable('consumer', 'consumer.cpp', dependencies: dependency('runsheet-main'))
END
    meson setup out --force-fallback-for=runsheet "$@"
}

install() {
    meson install -C "$build" --no-rebuild --quiet --destdir "$work/staged"
    prefix=$(dirname "$(dirname "$(find staged -type d -path '*/include/runsheet')")")
    mv "$prefix" prefix
    [[ -z $(find prefix -name '*libcu*' -o -name '*stand_in*' -o -name replay) ]]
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
    subproject
    meson compile -C out
    check out
    [[ $(meson introspect out --targets | grep -o '"defined_in"' | wc -l) == 3 ]]
    [[ $(meson introspect out --tests) == '[]' ]]
    ;;
wraps)
    if [[ ! -d /usr/include/boost/describe || ! -d /usr/include/CLI ]]; then
        echo "skipped: trying the wraps needs Boost and CLI11 in /usr/include" && exit 77
    fi
    export GIT_CONFIG_GLOBAL=$work/gitconfig GIT_ALLOW_PROTOCOL=file
    for library in describe hana mp11; do
        mirror "boost-$library" include/boost "/usr/include/boost/$library"{,.hpp}
    done
    mirror cli11 include /usr/include/CLI
    subproject --wrap-mode=forcefallback
    meson compile -C out
    check out
    ninja -C out -t deps >included
    grep -q subprojects/boost-hana/ included
    grep -q subprojects/cli11/ included
    [[ $(grep -c /usr/include/boost/ included) == 0 ]]
    ;;
pkg-config)
    install
    PKG_CONFIG_PATH=$work/$(dirname "$(find prefix -name runsheet.pc)")
    export PKG_CONFIG_PATH
    for pair in schemas:runsheet consumer:runsheet-main; do
        read -ra flags < <(pkg-config --define-variable=prefix="$work/prefix" --cflags --libs "${pair#*:}")
        "${CXX:-c++}" -std=c++20 "${pair%:*}.cpp" "${flags[@]}" -o "${pair%:*}"
    done
    check .
    if [[ -e prefix/bin/runsheet ]]; then prefix/bin/runsheet profile -- true; fi
    ;;
cmake)
    install
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(consumer CXX)
find_package(runsheet 0.1.0 REQUIRED)
add_executable(schemas schemas.cpp)
target_link_libraries(schemas runsheet::runsheet)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer runsheet::main)
END
    cmake -S . -B out -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix"
    cmake --build out
    check out
    ;;
g++ | nvcc)
    cp consumer.cpp "bench.${4:?the extension}"
    "${5:?the compiler}" -std=c++20 -O2 -I"$source/include" "bench.$4" -o consumer
    ./consumer --repeat 2 --iterations-per-run 3
    grep -F '"read_bytes":[21,21]' output/results.jsonl
    ;;
*) exit 2 ;;
esac
