#!/usr/bin/env bash
# docs.sh SOURCE SCHEMAS CODEC [RUNSHEET]: the docs quote examples that are built, link to files that
# exist, and name every flag.
set -uo pipefail
schemas=$(realpath "$2") codec=$(realpath "$3") runsheet=${4:+$(realpath "$4")}
cd "$1" || exit 1
status=0
fail() { echo "FAILED: $1" && status=1; }
squeeze() { tr -s ' \n' ' '; }

examples=$(cat examples/*.cpp examples/*.cu | squeeze)
for page in README.md docs/*.md; do
    while IFS= read -r -d '' block; do
        [[ $examples == *"$(squeeze <<<"$block")"* ]] || fail "$page has code that no example has: $block"
    done < <(awk '/^```$/ && inside { printf "%c", 0; inside = 0 } inside; /^```cpp$/ { inside = 1 }' "$page")
    while read -r link; do
        [[ -e $(dirname "$page")/$link ]] || fail "$page links to $link"
    done < <(grep -oP '\]\(\K(?!http)[\w./-]+(?=[)#])' "$page")
done
while read -r line; do
    grep -qxF "$line" docs/schemas.md || fail "docs/schemas.md lacks the output $line"
done < <("$schemas")
while read -r flag; do
    grep -q -- "\`$flag" docs/harness.md || fail "docs/harness.md lacks $flag"
done < <("$codec" --help | grep -oP -- '--[a-z-]+' | sort -u)
for command in ${runsheet:+sheet compare ab speedup sql export html profile}; do
    while read -r flag; do
        grep -q -- "\`$flag" docs/{analysis,regressions,sql,gpu-details}.md || fail "the docs lack $command $flag"
    done < <("$runsheet" "$command" --help | grep -oP -- '--[a-z-]+' | sort -u)
done
exit "$status"
