"""The cases for pytest."""

from collections.abc import Callable

import pytest
from cases import WORKLOADS, body_of


@pytest.mark.parametrize("case", range(len(WORKLOADS)))
def test_work(bench: Callable[..., object], case: int) -> None:
    bench(body_of(case))
