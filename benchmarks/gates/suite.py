"""The cases as a suite."""

import runsheet
from cases import WORKLOADS, body_of


def work(state: runsheet.State, case: int) -> None:
    state.measure(body_of(case))


suite = runsheet.Suite("gate")
suite.add("work", work, case=range(len(WORKLOADS)))

if __name__ == "__main__":
    suite.main()
