"""Decides whose file each import leads to, and loads the teacher's files from memory."""

from __future__ import annotations

import ast
import builtins
import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
import types
import unittest
from collections.abc import Callable, Sequence
from typing import Any

import judge_gradescope
from judge_missing import MissingNames, Usage, watch_expected_errors
from judge_notebook import Notebook
from judge_records import Plan, Records

# No file of a student's stands in for the frameworks, or for what every Python has loaded.
RESERVED = {"pytest", "_pytest", "pluggy", "py", "unittest", "doctest", "conftest"}
RESERVED |= {"abc", "codecs", "encodings", "io", "os", "site", "stat", "__main__", "__init__"}
# The package under which a student's `random.py` is loaded, so that it is not the standard one.
OWN_PACKAGE = "__student__"


class Modules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, plan: Plan, records: Records) -> None:
        self.plan = plan
        self.records = records
        self.folder = os.getcwd()
        self.home = os.path.dirname(plan.entry)
        self.subject = plan.subject.rpartition(".")[0].replace("/", ".")
        self.copy = os.path.join(self.folder, plan.subject)
        # The student's modules that have the name of an installed one.
        self.namesakes: set[str] = set()
        self.usual_import = builtins.__import__
        self.usual_import_module = importlib.import_module
        self.usage = Usage(self.students_file)
        # With this, pytest makes an `assert` say what it compared.
        self.rewrite: Callable[[ast.Module, str], None] | None = None

    def install(self) -> None:
        """From here on, the student's code can be imported."""
        top = self.subject.partition(".")[0]
        names = set(self.plan.own_modules) - RESERVED - {top, *sys.builtin_module_names}
        installed = {name for name in names if name in sys.modules or importlib.util.find_spec(name)}
        self.namesakes = {name for name in installed if self.is_module(name)}
        if self.namesakes:
            spec = importlib.machinery.ModuleSpec(OWN_PACKAGE, None, is_package=True)
            spec.submodule_search_locations = [self.home]
            sys.modules[OWN_PACKAGE] = importlib.util.module_from_spec(spec)
            builtins.__import__ = self.import_by_whose_code
            importlib.import_module = self.import_module_by_whose_code
        if any("gradescope_utils" in source for source in self.plan.sources.values()):
            judge_gradescope.install([self.folder, self.home])
        for name in list(sys.modules):
            if name.partition(".")[0] == top:
                del sys.modules[name]
        sys.meta_path.insert(0, self)
        folder = self.home
        while folder.startswith(self.plan.build):
            sys.path.append(folder)
            folder = os.path.dirname(folder)
        # A file that ends in an unguarded call of this would end the process.
        unittest.main = lambda *_, **__: None  # type: ignore[assignment]

    def is_module(self, name: str) -> bool:
        path = os.path.join(self.home, name)
        return os.path.isfile(f"{path}.py") or os.path.isfile(os.path.join(path, "__init__.py"))

    def import_by_whose_code(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> types.ModuleType:
        """Gives the student's code their own `random`, and all other code the standard one."""
        top = name.partition(".")[0]
        importer = (globals or {}).get("__file__") or ""
        if level or top not in self.namesakes or not self.students_file(importer):
            return self.usual_import(name, globals, locals, fromlist, level)
        module = self.usual_import(f"{OWN_PACKAGE}.{name}", globals, locals, fromlist, 0)
        return module if fromlist else sys.modules[f"{OWN_PACKAGE}.{top}"]

    def import_module_by_whose_code(self, name: str, package: str | None = None) -> types.ModuleType:
        is_theirs = self.students_file(sys._getframe(1).f_code.co_filename)
        if is_theirs and name.partition(".")[0] in self.namesakes:
            name = f"{OWN_PACKAGE}.{name}"
        return self.usual_import_module(name, package)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name == self.subject:
            return self.subject_spec()
        if self.subject.startswith(f"{name}."):
            levels = self.subject.count(".") - name.count(".") - 1
            return package_spec(name, os.path.normpath(self.home + "/.." * levels))
        return self.helper_spec(name)

    def helper_spec(self, name: str) -> importlib.machinery.ModuleSpec | None:
        """One of the teacher's modules or packages."""
        stem = name.replace(".", "/")
        for file in (f"{stem}.py", f"{stem}/__init__.py"):
            if file in self.plan.sources:
                inside: list[str] | None = [] if file.endswith("/__init__.py") else None
                path = os.path.join(self.folder, file)
                return importlib.util.spec_from_file_location(
                    name, path, loader=self, submodule_search_locations=inside
                )
        if any(file.startswith(f"{stem}/") for file in self.plan.sources):
            return importlib.machinery.ModuleSpec(name, None, is_package=True)
        return None

    def subject_spec(self) -> importlib.machinery.ModuleSpec | None:
        name, entry = self.subject, self.plan.entry
        if self.plan.cells:
            notebook = Notebook(self.plan, self.records)
            return importlib.util.spec_from_file_location(name, self.copy, loader=notebook)
        if os.path.basename(entry) == os.path.basename(self.plan.subject) or entry.endswith(".pyc"):
            return importlib.util.spec_from_file_location(name, entry)
        for folder in (os.path.join(self.home, name.rpartition(".")[2]), self.home):
            start = os.path.join(folder, "__init__.py")
            if os.path.isfile(start) and os.path.getsize(start) > 0:
                return package_spec(name, folder)
        # A file of another name is loaded from its copy, as a test may look at that name.
        return importlib.util.spec_from_file_location(name, self.copy)

    def load(self, file: str) -> types.ModuleType:
        """One of the teacher's files, whatever it is called."""
        name = os.path.splitext(file)[0]
        if name in sys.modules and self.teachers_file(getattr(sys.modules[name], "__file__", "")):
            return sys.modules[name]
        module = types.ModuleType(name)
        module.__file__ = os.path.join(self.folder, file)
        sys.modules[name] = module
        try:
            self.exec_module(module)
        except BaseException:
            sys.modules.pop(name, None)
            raise
        return module

    def exec_module(self, module: types.ModuleType) -> None:
        path = module.__file__ or ""
        source = self.plan.sources[os.path.relpath(path, self.folder)]
        tree = ast.parse(source, path)
        if "/autograder/" in source:
            judge_gradescope.redirect_folders(tree, self.folder)
        if "aises" in source or "except" in source:
            watch_expected_errors(tree)
        if self.rewrite:
            self.rewrite(tree, path)
        self.execute(tree, path, vars(module))

    def execute(self, tree: ast.Module, path: str, names: dict[str, Any]) -> None:
        """A name that cannot be imported is left undefined, and so costs only the tests that use it."""
        names["_missing"] = MissingNames(self.usage, names, path)
        names["_missing"].guard_imports(tree)
        exec(compile(tree, path, "exec", dont_inherit=True), names)  # noqa: S102

    def teachers_file(self, path: str | None) -> str | None:
        name = (path or "").removeprefix(self.folder + "/")
        is_the_teachers = name in self.plan.sources and name != self.plan.subject
        return name if name != path and is_the_teachers else None

    def students_file(self, path: str) -> str | None:
        if path in (self.copy, self.plan.subject):
            path = self.plan.entry
        if path.startswith(self.plan.build + "/"):
            return path[len(self.plan.build) + 1 :]
        path = os.path.join(self.folder, path)
        if path.startswith(self.folder) and path.endswith(".py") and not self.teachers_file(path):
            return os.path.relpath(path, self.folder)
        return None


def package_spec(name: str, folder: str) -> importlib.machinery.ModuleSpec | None:
    """The folder as a package of this name, whatever it is called itself."""
    start = os.path.join(folder, "__init__.py")
    if os.path.isfile(start):
        return importlib.util.spec_from_file_location(name, start, submodule_search_locations=[folder])
    spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [folder]
    return spec

