"""A model for runsheet-torch, under a PyTorch in which one function may have been given more work.

PLANT is `MODULE FUNCTION COUNT`. That function then begins by copying COUNT lists, so nearly all
the calls that it adds are made by helpers that have not changed.
"""

import ast
import importlib.machinery
import os
import sys
from collections.abc import Sequence
from types import CodeType
from typing import Any

import torch

MODULE, FUNCTION, COUNT = os.environ.get("PLANT", "- - 0").split()


class EditingLoader(importlib.machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(self.get_data(self.path))
        found: Any = tree
        for name in FUNCTION.split("."):
            found = [node for node in found.body if getattr(node, "name", "") == name][-1]
        work = ast.parse(f"__import__('copy').deepcopy([[] for _ in range({COUNT})])")
        found.body.insert(int(ast.get_docstring(found) is not None), work.body[0])
        return compile(tree, self.path, "exec", dont_inherit=True)


class Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == MODULE else None
        if spec is not None:
            spec.loader = EditingLoader(name, str(spec.origin))
        return spec


def block() -> tuple[Any, tuple[Any, ...]]:
    layers = torch.nn.Linear(32, 32), torch.nn.GELU(), torch.nn.LayerNorm(32)
    return torch.nn.Sequential(*layers), (torch.ones(8, 32),)


assert MODULE not in sys.modules, f"{MODULE} was imported too early to be edited"
sys.meta_path.insert(0, Finder)
MODELS = {"block": block}
