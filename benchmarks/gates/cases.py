"""Ten unlike pieces of Python. The one whose number is in SLOWER does WORK percent of its work."""

import json
import math
import os
import random
import re
from collections import Counter
from collections.abc import Callable

NUMBERS = random.Random(1).sample(range(10_000), 500)
TEXT = json.dumps(NUMBERS)
WORKLOADS: list[Callable[[], object]] = [
    lambda: sum(NUMBERS),
    lambda: sorted(NUMBERS),
    lambda: set(NUMBERS),
    lambda: Counter(TEXT),
    lambda: json.loads(TEXT),
    lambda: re.findall(r"\d+", TEXT),
    lambda: [math.log1p(each) for each in NUMBERS],
    lambda: ",".join(map(str, NUMBERS)),
    lambda: {each: -each for each in NUMBERS},
    lambda: [each for each in NUMBERS if each % 3],
]


def times_for(case: int, usual: int) -> int:
    is_slower = os.environ.get("SLOWER") == str(case)
    return round(usual * float(os.environ["WORK"]) / 100) if is_slower else usual


def body_of(case: int) -> Callable[[], None]:
    work, times = WORKLOADS[case], range(times_for(case, 10))

    def body() -> None:
        for _ in times:
            work()

    return body
