#!/usr/bin/env bash
# blocks.sh PAGE LANGUAGE [N]: prints a page's code blocks in that language, or only the N-th.
set -euo pipefail
awk -v fence="\`\`\`$2" -v wanted="${3:-0}" '
    /^```$/ { inside = 0 }
    inside && (wanted == 0 || wanted == count) { print; found = 1 }
    $0 == fence { inside = 1; ++count }
    END { exit !found }' "$1"
