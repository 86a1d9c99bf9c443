"""Runs test files with pytest, which is kept from reading any settings or plugins of a student's."""

from __future__ import annotations

import ast
import configparser
import contextlib
import gc
import importlib
import os
import shlex
import sys
from collections import Counter
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from _pytest.assertion.rewrite import rewrite_asserts
from judge_explain import failure_of, skipped
from judge_gradescope import decorators_of, share_earned
from judge_missing import NotDefined
from judge_modules import Modules
from judge_records import Failure, Plan, Records
from judge_statements import shown

Wrapper = Generator[None, Any, None]
# These serve only flags of the command line, and each takes time to set up.
UNUSED_PLUGINS = ["pastebin", "setuponly", "setupplan", "faulthandler", "terminalprogress"]
# The options that choose tests or decide whether one passes. The rest shape a report or stop a run early.
OPTIONS_WITH_A_VALUE = ("-m", "-k", "-W", "--deselect", "--pythonwarnings", "--asyncio-mode")
PLAIN_OPTIONS = ("--runxfail", "--strict-markers")
NO_PLUGIN_SEARCH = "PYTEST_DISABLE_PLUGIN_AUTOLOAD"
# A warm parent that finds no plugin spares each child the search through every installed package.
may_have_plugins = True


class TestFile(pytest.Module):
    """Its file on disk is empty, and only there for pytest to find."""

    plugin: Plugin

    def _getobj(self) -> Any:
        modules = self.plugin.modules
        try:
            return modules.load(self.path.name)
        except BaseException as error:  # noqa: BLE001
            self.plugin.records.blocked(f"{self.path.name}::", failure_of(error, modules))
            return type(sys)(self.path.stem)


class Plugin:
    def __init__(self, plan: Plan, records: Records, modules: Modules) -> None:
        self.plan = plan
        self.records = records
        self.modules = modules
        self.stdout = sys.stdout
        self.failure: Failure | None = None
        self.has_passed = False
        self.ids: dict[pytest.Item, str] = {}
        self.compared: tuple[object, object] | None = None
        self.parameters: dict[str, str] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool | None:
        """By now pytest has taken the stream for its own words, and has loaded its plugins."""
        sys.stdout = self.stdout
        end_quick_start()
        self.records.ready()
        self.modules.install()

        def rewrite(tree: ast.Module, path: str) -> None:
            source = self.plan.sources[os.path.relpath(path, self.modules.folder)].encode()
            rewrite_asserts(tree, source, path, session.config)

        self.modules.rewrite = rewrite
        if "conftest.py" in self.plan.sources:
            try:
                session.config.pluginmanager.register(self.modules.load("conftest.py"), "teacher")
            except BaseException as error:  # noqa: BLE001
                self.records.blocked("", failure_of(error, self.modules))
                return True
        return None

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> TestFile:
        file = TestFile.from_parent(parent, path=module_path)
        file.plugin = self
        return file

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.records.blocked("", failure_of(excinfo.value, self.modules))

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            self.records.blocked(node.nodeid, failure_of(call.excinfo.value, self.modules))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        # The text of a parameter may come from the student's own `__repr__`, so it is in no id.
        counts: Counter[str] = Counter()
        for item in filter(self.is_the_teachers, items):
            function = item.nodeid.partition("[")[0]
            counts[function] += 1
            self.ids[item] = f"{function}[{counts[function]}]"
        items[:] = self.plan.select(self.ids, self.ids.__getitem__)
        self.records.loaded()

    def is_the_teachers(self, item: Any) -> bool:
        """`from calc import *` also brings in the tests that a student has written."""
        code = getattr(getattr(item, "function", None), "__code__", None)
        return not (code and self.modules.students_file(code.co_filename))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self.failure, self.has_passed, self.compared = None, False, None
        self.modules.usage.missing = None
        # Nobody reads pytest's own account of a failure, which takes longer than most tests.
        item.repr_failure = item._repr_failure_py = lambda *_, **__: ""
        function = getattr(item, "function", None)
        title = getattr(function, "__doc__", None)
        self.records.start(self.ids[item], title, item.nodeid, decorators_of(function))
        given = getattr(getattr(item, "callspec", None), "params", {})
        self.parameters = {name: shown(value) for name, value in given.items()}
        outcome = yield
        if outcome.excinfo:
            # The session is over, as after pytest.exit(), and the judge starts another.
            os._exit(0)
        if self.modules.usage.missing and not self.failure:
            self.failure = failure_of(NotDefined(self.modules.usage.missing), self.modules)
        failure = self.failure or (None if self.has_passed else skipped("it gave no result"))
        self.records.end(failure, share_earned(function))

    def pytest_assertrepr_compare(self, left: object, right: object) -> None:
        self.compared = (left, right)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Wrapper:
        report = (yield).get_result()
        if self.failure:
            return
        if report.skipped:
            self.failure = skipped(str(call.excinfo.value) if call.excinfo else "")
        elif call.excinfo:
            self.failure = failure_of(call.excinfo.value, self.modules, self.compared, self.parameters)
        elif report.failed:
            self.failure = {"kind": "wrong", "message": str(report.longrepr)}
        self.has_passed |= report.passed and call.when == "call"


def rehearse() -> None:
    """Imports, in a warm parent, what pytest would import as it starts."""
    global may_have_plugins
    with contextlib.suppress(Exception):
        importlib.import_module("_pytest.config").get_config()
        plugins = importlib.import_module("importlib.metadata").entry_points(group="pytest11")
        may_have_plugins = bool(plugins)
        for plugin in plugins:
            plugin.load()


def begin_quick_start() -> None:
    if not may_have_plugins:
        os.environ[NO_PLUGIN_SEARCH] = "1"
    # pytest loads this for the sake of a terminal, and there is none.
    sys.modules["readline"] = None  # type: ignore[assignment]
    # Its start makes many objects and little garbage.
    gc.disable()


def end_quick_start() -> None:
    """The tests and the student's code find everything as usual."""
    os.environ.pop(NO_PLUGIN_SEARCH, None)
    sys.modules.pop("readline", None)
    gc.enable()


def teachers_options(settings: str) -> list[str]:
    """What counts here of `addopts` in the teacher's pytest.ini."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(settings)
    words = iter(shlex.split(parser.get("pytest", "addopts", fallback="")))
    options = []
    for word in words:
        if word in OPTIONS_WITH_A_VALUE:
            options += [word, next(words, "")]
        elif word in PLAIN_OPTIONS or word.startswith(OPTIONS_WITH_A_VALUE):
            options.append(word)
    return options


def run(files: list[str], plan: Plan, records: Records, modules: Modules) -> None:
    for name in [*files, "pytest.ini", "__init__.py"]:
        with contextlib.suppress(FileNotFoundError):
            os.remove(name)
    for name in files:
        Path(name).write_bytes(b"")
    settings = plan.sources.get("pytest.ini", "[pytest]\n")
    Path("pytest.ini").write_text(settings, encoding="utf-8")
    options = ["-c", "pytest.ini", "--rootdir=.", "--confcutdir=.", "--noconftest", "--capture=no"]
    options += ["--tb=no", "-p", "no:cacheprovider", "-o", "addopts=", "-o", "pythonpath="]
    options += ["--continue-on-collection-errors", "--no-header", "--no-summary"]
    options += [f"-pno:{name}" for name in UNUSED_PLUGINS]
    options += teachers_options(settings)
    plugin = Plugin(plan, records, modules)
    begin_quick_start()
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    pytest.main([*options, *files], plugins=[plugin])
    sys.stdout = plugin.stdout
