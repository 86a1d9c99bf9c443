"""Runs a notebook cell by cell, as Jupyter does, so that a cell which fails stops only itself."""

from __future__ import annotations
import __future__

import ast
import builtins
import contextlib
import importlib.abc
import importlib.util
import io
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from judge_records import Plan, Records

# What a `from __future__` import sets holds for all later cells.
FUTURE_FLAGS = __future__.annotations.compiler_flag
# Jupyter takes a cell of one such line for a command, although it has no `%`.
COMMANDS = {"cat", "cd", "clear", "conda", "cp", "env", "history", "ll", "load_ext", "ls", "matplotlib"}
COMMANDS |= {"mkdir", "mv", "pip", "pwd", "rm", "who", "whos"}

IPYTHON_MODULES = ("IPython", "IPython.display", "IPython.core", "IPython.core.display")


class Inert:
    """Stands for anything that only shows something: it takes any call, and has any attribute."""

    def __call__(self, *arguments: object, **keywords: object) -> Inert:
        return self

    def __getattr__(self, name: str) -> Inert:
        if name.startswith("__"):
            raise AttributeError(name)
        return self


def display(*values: object, **_: object) -> None:
    for value in values:
        print(repr(value))


@contextlib.contextmanager
def stand_in_for_ipython() -> Iterator[None]:
    """It is there only for one import, as matplotlib would otherwise take it for the real thing."""
    for name in IPYTHON_MODULES:
        module = sys.modules[name] = types.ModuleType(name)
        vars(module).update(display=display, __path__=[], __getattr__=Inert().__getattr__)
        parent, _, own_name = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], own_name, module)
    try:
        yield
    finally:
        for name in IPYTHON_MODULES:
            del sys.modules[name]


def needs_stand_in(statement: ast.stmt) -> bool:
    is_an_import = isinstance(statement, (ast.Import, ast.ImportFrom))
    return is_an_import and "IPython" in ast.unparse(statement) and not importlib.util.find_spec("IPython")


class Notebook(importlib.abc.Loader):
    """The notebook's file holds its cells one after another, and the plan says where each starts."""

    def __init__(self, plan: Plan, records: Records) -> None:
        self.plan = plan
        self.records = records
        self.folder = os.getcwd()
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.event_loop: Any = None

    def exec_module(self, module: types.ModuleType) -> None:
        vars(builtins).update(display=display, get_ipython=Inert())
        with open(self.plan.entry, encoding="utf-8") as file:
            lines = file.read().split("\n")
        ends = [cell["lines_before"] for cell in self.plan.cells[1:]] + [len(lines)]
        for cell, end in zip(self.plan.cells, ends):
            start = cell["lines_before"]
            self.line = start + 1
            try:
                self.run_cell(cell, "\n".join(lines[start:end]), vars(module))
            except BaseException as error:  # noqa: BLE001
                # A class of the student's own could have a hidden test's values as its name.
                kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
                self.report_stop(kind.__name__)
        self.records.send("statement", id=None)

    def report_stop(self, exception: str | None) -> None:
        file = os.path.relpath(self.plan.entry, self.plan.build)
        self.records.send("stopped", place=[file, self.line], exception=exception)

    def run_cell(self, cell: dict[str, Any], code: str, names: dict[str, Any]) -> None:
        magic, *arguments = cell["magic"] or [""]
        words = code.split()
        if cell["file_text"] is not None:
            self.write_file(arguments, cell["file_text"])
        elif magic == "capture":
            output = io.StringIO()
            with contextlib.redirect_stdout(output):
                self.run_statements(code, cell["lines_before"], names)
            for name in (word for word in arguments if word.isidentifier()):
                names[name] = types.SimpleNamespace(stdout=output.getvalue(), stderr="", show=Inert())
        elif words:
            is_one_line = "\n" not in code.strip() and "=" not in words[1:2]
            if not (is_one_line and words[0] in COMMANDS and words[0] not in names):
                self.run_statements(code, cell["lines_before"], names)

    def write_file(self, arguments: list[str], text: str) -> None:
        mode = "a" if {"-a", "--append"} & set(arguments) else "w"
        with open(arguments[-1], mode, encoding="utf-8") as file:
            file.write(text)
        # Jupyter imports from the folder that it runs in.
        if self.folder not in sys.path:
            sys.path.append(self.folder)
        importlib.invalidate_caches()

    def run_statements(self, code: str, lines_before: int, names: dict[str, Any]) -> None:
        """One by one, so that a loop which never ends keeps what was defined before it."""
        path = names["__file__"]
        try:
            tree = ast.parse(code, path)
        except SyntaxError as error:
            self.line = lines_before + (error.lineno or 1)
            raise
        for statement in ast.increment_lineno(tree, lines_before).body:
            self.line = statement.lineno
            step = f"{statement.lineno}:{statement.col_offset}"
            if step in self.plan.fatal_steps:
                self.report_stop(None)
                return
            self.records.send("statement", id=step)
            compiled = compile(ast.Module([statement], []), path, "exec", self.flags, dont_inherit=True)
            self.flags |= compiled.co_flags & FUTURE_FLAGS
            # A statement with `await` in it gives a coroutine, and has not run yet.
            with stand_in_for_ipython() if needs_stand_in(statement) else contextlib.nullcontext():
                coroutine = eval(compiled, names)
            if coroutine is not None:
                self.event_loop = self.event_loop or importlib.import_module("asyncio").new_event_loop()
                self.event_loop.run_until_complete(coroutine)
