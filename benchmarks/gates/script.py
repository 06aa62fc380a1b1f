"""Runs the case that its argument names, for about half a second."""

import sys

from cases import body_of

CALLS = [30_000, 4_000, 8_000, 500, 2_000, 600, 2_000, 1_200, 2_500, 3_000]

case = int(sys.argv[1])
body = body_of(case)
for _ in range(CALLS[case]):
    body()
