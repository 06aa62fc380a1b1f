"""Runs a user's file or module as Python itself would."""

import builtins
import importlib.machinery
import importlib.util
import os
import sys
from types import CodeType, ModuleType

from .._errors import Refusal

# The launcher is still running when a script takes its place as `__main__`.
replaced: list[ModuleType | None] = []


class Source:
    """Making one sets `sys.argv` and `sys.path`, and refuses what cannot be found."""

    def __init__(self, name: str, arguments: list[str], is_module: bool = False) -> None:
        if is_module:
            sys.path.insert(0, os.getcwd())
            sys.argv = ["-m", *arguments]
            self.module = name
            if importlib.util.find_spec(name.partition(".")[0]) is None:
                raise Refusal(f"there is no module {name}")
            return
        try:
            os.close(os.open(name, os.O_RDONLY))
        except OSError as error:
            raise Refusal(f"cannot read {name}: {error.strerror}") from None
        self.module, self.file = "", os.path.abspath(name)
        sys.path.insert(0, os.path.dirname(os.path.realpath(name)))
        sys.argv = [name, *arguments]

    def run_as(self, name: str) -> ModuleType:
        """The module stays imported, so that its classes can still be pickled afterwards."""
        module = ModuleType(name)
        code = self._code_of_module(module) if self.module else self._code_of_file(module)
        vars(module)["__builtins__"] = builtins
        replaced.append(sys.modules.get(name))
        sys.modules[name] = module
        exec(code, vars(module))
        return module

    def _code_of_file(self, into: ModuleType) -> CodeType:
        """From the source, since cached bytecode misses an edit within one second."""
        loader = importlib.machinery.SourceFileLoader(into.__name__, self.file)
        vars(into).update(__file__=self.file, __loader__=loader)
        return loader.source_to_code(loader.get_data(self.file), self.file)

    def _code_of_module(self, into: ModuleType) -> CodeType:
        """Finding it imports its packages, which is part of the run."""
        spec = importlib.util.find_spec(self.module)
        if spec is not None and spec.submodule_search_locations is not None:
            spec = importlib.util.find_spec(f"{self.module}.__main__")
        if spec is None or not hasattr(spec.loader, "get_code"):
            raise ImportError(f"there is no module {self.module} that can be run")
        sys.argv[0] = str(spec.origin)
        vars(into).update(
            __file__=spec.origin, __loader__=spec.loader, __spec__=spec, __package__=spec.parent
        )
        code: CodeType = spec.loader.get_code(spec.name)  # type: ignore[union-attr]
        return code
