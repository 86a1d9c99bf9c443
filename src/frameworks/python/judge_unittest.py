"""Runs test files with unittest."""

from __future__ import annotations

import unittest
from collections.abc import Iterator
from typing import Any

from judge_explain import failure_of, skipped
from judge_gradescope import decorators_of, share_earned
from judge_missing import NotDefined
from judge_modules import Modules
from judge_records import Failure, Plan, Records


class Result(unittest.TestResult):
    def __init__(self, ids: dict[int, str], records: Records, modules: Modules) -> None:
        super().__init__()
        self.ids = ids
        self.records = records
        self.modules = modules
        self.running: unittest.TestCase | None = None
        self.failure: Failure | None = None
        self.has_passed = False

    def startTest(self, test: unittest.TestCase) -> None:
        self.running, self.failure, self.has_passed = test, None, False
        self.modules.usage.missing = None
        self.records.start(self.ids[id(test)], test.shortDescription(), "", decorators_of(method_of(test)))

    def stopTest(self, test: unittest.TestCase) -> None:
        if self.modules.usage.missing and not self.failure:
            self.fail(test, failure_of(NotDefined(self.modules.usage.missing), self.modules))
        if not self.has_passed:
            self.fail(test, skipped("it gave no result"))
        self.running = None
        self.records.end(self.failure, share_earned(method_of(test)))

    def fail(self, test: unittest.TestCase, failure: Failure) -> None:
        # Some versions of Python do not start a test that is to be skipped.
        if self.running is None and id(test) in self.ids:
            self.startTest(test)
        if self.running:
            self.failure = self.failure or failure
        else:
            self.records.blocked(self.prefix_of(test.id()), failure)

    def prefix_of(self, description: str) -> str:
        """`file::Class::` for `setUpClass (module.Class)`, and `file::` for a module."""
        module, _, name = description.partition("(")[2].rstrip(")").partition(".")
        return f"{module}.py::{name}::" if name else f"{module}.py::"

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.has_passed = True

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.fail(test, failure_of(err[1], self.modules))

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.fail(test, skipped(reason))

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.fail(test, skipped("it is expected to fail"))


def method_of(test: unittest.TestCase) -> object:
    return getattr(test, test._testMethodName, None)


def flattened(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            yield from flattened(member)
        else:
            yield member


def is_the_teachers(test: unittest.TestCase, modules: Modules) -> bool:
    """`from calc import *` also brings in the tests that a student has written."""
    return f"{type(test).__module__}.py" in modules.plan.sources or "." not in test.id()


def run(files: list[str], plan: Plan, records: Records, modules: Modules) -> None:
    ids: dict[int, str] = {}
    tests = []
    for file in files:
        try:
            suite = unittest.TestLoader().loadTestsFromModule(modules.load(file))
        except BaseException as error:  # noqa: BLE001
            records.blocked(f"{file}::", failure_of(error, modules))
            continue
        for test in flattened(suite):
            if is_the_teachers(test, modules):
                method = test.id().rpartition(".")[2]
                ids[id(test)] = f"{file}::{type(test).__name__}::{method}"
                tests.append(test)
    if files:
        records.loaded()
    wanted = plan.select(tests, lambda test: ids[id(test)])
    unittest.TestSuite(wanted).run(Result(ids, records, modules))
