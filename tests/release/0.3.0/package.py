"""The names that this release adds to the Python package."""

import runsheet

found = runsheet.bench({"list": list, "again": list}, verify=True, repeat=3)
assert isinstance(found, runsheet.Comparison) and found["list"].time > 0
gain = found.speedups["again"]
assert isinstance(gain, runsheet.Speedup) and gain.low <= gain.value <= gain.high
assert gain.verdict in ("faster", "slower", "same", "unsure")
