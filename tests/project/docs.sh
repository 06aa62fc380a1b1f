#!/usr/bin/env bash
# docs.sh SOURCE SCHEMAS CODEC [RUNSHEET]: the docs quote examples that are built, have no snippet
# that is not run, link to headings that exist, and have every public name, key and flag.
set -uo pipefail
schemas=$(realpath "$2") codec=$(realpath "$3") runsheet=${4:+$(realpath "$4")}
cd "$1" || exit 1
status=0
fail() { echo "FAILED: $1" && status=1; }
promised() { grep -qP -- "$1(?![a-z-])" tests/release/*/*.sh || fail "no script in tests/release uses $1"; }
squeeze() { tr -s ' \n' ' '; }

# What is declared at the margin, where clang-format puts all that is directly in a namespace.
# Only the aliases of the `basic_` templates are promised.
public_names() {
    find include -name '*.hpp' -exec cat {} + |
        awk '/^(inline )?namespace .*{$/ { hidden[++depth] = hidden[depth - 1] || /detail/; next }
             /^} \/\/ namespace/ { --depth }
             depth > 0 && !hidden[depth] && /^[a-zA-Z[]/ && !/^(template|asm|BOOST_DESCRIBE|public:|private:)/' |
        sed -E 's/\[\[[^]]*\]\]//; s/^BOOST_DEFINE_ENUM_CLASS\((\w+).*/\1 =/' |
        grep -oP '^(?:(?:enum )?class|struct|using|concept) +\K\w+(?![\w:])|^(?!class|struct|enum|using|concept).*?\K\w+(?=\(| =)' |
        grep -v ^basic_ | sort -u
}

examples=$(cat examples/*.cpp examples/*.cu | squeeze)
for page in README.md CHANGELOG.md docs/*.md; do
    while IFS= read -r -d '' block; do
        [[ $examples == *"$(squeeze <<<"$block")"* ]] || fail "$page has code that no example has: $block"
    done < <(awk '/^```$/ && inside { printf "%c", 0; inside = 0 } inside; /^```cpp$/ { inside = 1 }' "$page")
    if grep -qP '^```(?!cpp$|$)' "$page"; then
        grep -qF "${page#docs/}" tests/project/{snippets,consumers}.sh || fail "no test runs the snippets of $page"
    fi
    while IFS='#' read -r file heading; do
        target=${file:+$(dirname "$page")/$file}
        [[ -e ${target:=$page} ]] || fail "$page links to $file"
        [[ -z $heading ]] || sed -n 's/^#\+ //p' "$target" | tr 'A-Z ' a-z- | tr -d '`' | grep -x -- "$heading" >/dev/null ||
            fail "$page links to $file#$heading"
    done < <(grep -oP '\]\(\K(?!http)[\w./#-]+(?=\))' "$page")
done
while read -r name; do
    grep -qF "\`$name\`" docs/reference.md || fail "docs/reference.md lacks $name"
    grep -qE "runsheet::$name\b|ADD\($name\)" tests/release/*/*.cpp || fail "no release's test uses $name"
done < <(public_names)
(($(public_names | wc -l) > 70)) || fail "the public names were not found"
while read -r schema key; do
    [[ $schema == DynamoProfile || "$schema $key" == "CompileTotals remote_"* ]] ||
        grep -q "^| \[\`$schema\`.*\`$key\`" docs/reference.md || fail "docs/reference.md lacks $key of $schema"
done < <(cat tests/release/*/keys.txt)
while read -r line; do
    grep -qxF "$line" docs/schemas.md || fail "docs/schemas.md lacks the output $line"
done < <("$schemas")
while read -r flag; do
    grep -qP -- "\`$flag(?![a-z-])" docs/harness.md || fail "docs/harness.md lacks $flag"
    promised "$flag"
done < <("$codec" --help | grep -oP -- '--[a-z-]+' | sort -u)
for command in ${runsheet:+sheet compare ab bisect history compiles speedup sql export html profile doctor}; do
    while read -r flag; do
        grep -qP -- "\`$flag(?![a-z-])" docs/{analysis,regressions,changes,sql,gpu-details}.md || fail "the docs lack $command $flag"
        promised "$flag"
    done < <("$runsheet" "$command" --help | grep -oP -- '--[a-z-]+' | sort -u)
done
exit "$status"
