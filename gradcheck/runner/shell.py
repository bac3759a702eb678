"""IPython, in the student's process. It runs no shell command, and keeps no file of its own."""

import functools
import importlib
import sys
from collections.abc import Coroutine
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import IPython.core.completer
import IPython.core.magics  # noqa: F401 (each shell would otherwise load these for itself)
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config


class Shell(InteractiveShell):
    def init_ipython_dir(self, ipython_dir: Any) -> None:
        self.ipython_dir = str(Path.cwd())

    def init_profile_dir(self, profile_dir: Any) -> None:
        self._trait_values["profile_dir"] = SimpleNamespace(location=self.ipython_dir)

    def init_virtualenv(self) -> None:
        pass

    def system(self, command: str) -> None:
        """Also serves %pip and the aliases, such as %rm."""

    def getoutput(self, command: str, split: bool = True, depth: int = 0) -> SList:
        return SList()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        # There is no screen to draw on, and nobody to read a timing.
        if magic_name not in ("matplotlib", "timeit", "debug", "pdb"):
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name not in ("script", "timeit"):
            return super().run_cell_magic(magic_name, line, cell)

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        pass


def _run_awaiting(cell: Coroutine) -> Any:
    """Serves `await` outside a function. A real event loop needs sockets, which we may not have."""
    try:
        while True:
            cell.send(None)
    except StopIteration as finished:
        return finished.value


@functools.cache
def _shell() -> Shell:
    config = Config()
    config.InteractiveShell.loop_runner = _run_awaiting
    config.HistoryManager.enabled = False
    config.ScriptMagics.script_magics = []
    # Only `_` and `Out` need a cell's value, so nothing is rendered.
    config.DisplayFormatter.active_types = []
    return Shell.instance(config=config, user_module=sys.modules["__main__"], cache_size=1000)


def run_cell(source: str) -> None:
    # An earlier cell may have written a module a moment ago.
    importlib.invalidate_caches()
    _shell().run_cell(source, store_history=True).raise_error()
