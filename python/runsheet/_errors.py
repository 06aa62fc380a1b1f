"""The exceptions that pass between this package and the harness."""


class Refusal(ValueError):
    """A mistake whose message says it all, so that the harness prints no traceback."""

    needs_no_traceback = True


class Skipped(BaseException):
    """Leaves a benchmark. It is no `Exception`, so that the benchmark's handlers let it pass."""
