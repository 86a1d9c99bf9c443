"""Runs examples with doctest.

In a Python file each docstring is a test. In a text file each example that shows a result is one,
together with the examples before it that show none.
"""

from __future__ import annotations

import ast
import doctest
import importlib
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from judge_explain import failure_of
from judge_missing import NotDefined
from judge_modules import Modules
from judge_records import Failure, Plan, Records

IMPORTS = ("import ", "from ")


class Test(NamedTuple):
    id: str
    title: str | None
    examples: list[doctest.Example]


class Runner(doctest.DocTestRunner):
    def __init__(self, plan: Plan, records: Records, modules: Modules) -> None:
        super().__init__(verbose=False)
        self.plan = plan
        self.records = records
        self.modules = modules
        self.failure: Failure | None = None

    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        self.failure = {"kind": "wrong", "call": example.source.strip()}
        self.failure.update(expected=without_frames(example.want), got=without_frames(got))

    def report_unexpected_exception(
        self, out: Any, test: Any, example: doctest.Example, exc_info: Any
    ) -> None:
        self.failure = {**failure_of(exc_info[1], self.modules), "call": example.source.strip()}

    def run_examples(self, test: Test, file: str, names: dict[str, Any]) -> Failure | None:
        """Every example runs, as later tests may build on it, but the first failure counts."""
        first = None
        for example in test.examples:
            step = f"{test.id}#{example.lineno}"
            if step in self.plan.fatal_steps:
                continue
            self.records.send("step", id=step)
            self.failure = self.modules.usage.missing = None
            self.run_example(example, file, names)
            if self.modules.usage.missing:
                self.failure = failure_of(NotDefined(self.modules.usage.missing), self.modules)
            first = first or self.failure
        return first

    def run_example(self, example: doctest.Example, file: str, names: dict[str, Any]) -> None:
        if example.source.startswith(IMPORTS) and not example.want:
            try:
                self.modules.execute(ast.parse(example.source), "<doctest>", names)
            except BaseException as error:  # noqa: BLE001
                self.failure = failure_of(error, self.modules)
            return
        single = doctest.DocTest([example], {}, file, file, 0, None)
        single.globs = names
        self.run(single, out=lambda _: None, clear_globs=False)


def without_frames(output: str) -> str:
    return output.strip().splitlines()[-1] if output.startswith("Traceback") else output.strip()


def examples_in(text: str, file: str) -> list[doctest.Example]:
    examples = doctest.DocTestParser().get_examples(text, file)
    return [example for example in examples if not example.options.get(doctest.SKIP)]


def docstrings(node: Any, name: str) -> Iterator[tuple[str, str]]:
    yield name or "module", ast.get_docstring(node) or ""
    for member in node.body:
        if isinstance(member, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield from docstrings(member, f"{name}::{member.name}" if name else member.name)


def tests_in(file: str, source: str) -> Iterator[Test]:
    if file.endswith(".py"):
        for name, text in docstrings(ast.parse(source, file), ""):
            if examples_in(text, file):
                title = None if text.startswith(">>>") else text
                yield Test(f"{file}::{name}", title, examples_in(text, file))
        return
    examples = []
    every = examples_in(source, file)
    for example in every:
        examples.append(example)
        if example.want or example is every[-1]:
            yield Test(f"{file}::line-{example.lineno + 1}", example.source, examples)
            examples = []


def names_for(file: str, modules: Modules) -> dict[str, Any]:
    """A copy of the tested file lends only its docstrings, and the names are the student's."""
    if not file.endswith(".py"):
        return {"__name__": "__main__", "__file__": os.path.abspath(file)}
    if file == modules.plan.subject:
        return dict(vars(importlib.import_module(modules.subject)))
    return dict(vars(modules.load(file)))


def run_file(file: str, runner: Runner, later: set[str]) -> None:
    """The tests of a later round lend only their imports."""
    plan, records = runner.plan, runner.records
    try:
        tests = list(tests_in(file, plan.sources[file]))
        wanted = {test.id for test in plan.select(tests, lambda test: test.id)}
        shared = names_for(file, runner.modules) if wanted else {}
    except BaseException as error:  # noqa: BLE001
        records.blocked(f"{file}::", failure_of(error, runner.modules))
        return
    records.loaded()
    if file.endswith(".py"):
        tests = plan.select(tests, lambda test: test.id)
    # An import that has failed is the reason why the later examples know no names.
    failed_import = None
    for test in tests if wanted else []:
        names = dict(shared) if file.endswith(".py") else shared
        if test.id not in wanted:
            # After a restart, the earlier examples run again for what they leave behind.
            records.send("lap", True)
            needed = [e for e in test.examples if test.id not in later or e.source.startswith(IMPORTS)]
            runner.run_examples(test._replace(examples=needed), file, names)
            continue
        records.start(test.id, test.title)
        failure = runner.run_examples(test, file, names)
        if failure and failure.get("on_import"):
            failed_import = failure
        records.end(failed_import if failure and failure.get("missing") and failed_import else failure)


def run(files: list[str], plan: Plan, records: Records, modules: Modules) -> None:
    runner = Runner(plan, records, modules)
    rounds = plan.rounds or [[]]
    for number, ids in enumerate(rounds):
        plan.rounds = [ids] if ids else []
        for file in files:
            run_file(file, runner, {test for later in rounds[number + 1 :] for test in later})
