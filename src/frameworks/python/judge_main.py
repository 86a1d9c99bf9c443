"""Runs a teacher's tests on a student's code, as the plan on standard input says."""

from __future__ import annotations

import contextlib
import os
import sys

# These are loaded before any file of the student's can stand in for one.
import unittest  # noqa: F401

from judge_modules import Modules
from judge_records import Plan, Records


def main() -> None:
    if sys.version_info >= (3, 12) and sys._getframe(1).f_back:
        # A warm parent's frame must not count against the student's recursion.
        sys.setrecursionlimit(sys.getrecursionlimit() + 1)
    plan = Plan.read()
    records = Records(plan)
    modules = Modules(plan, records)
    code = [name for name, kind in plan.tests if kind != "doctest"]
    texts = [name for name, kind in plan.tests if kind == "doctest"]
    if texts:
        import judge_doctest
    if plan.framework == "pytest":
        sys.path.extend(plan.search_path)
        import judge_pytest

        judge_pytest.run(code, plan, records, modules)
    else:
        import judge_unittest

        records.ready()
        modules.install()
        judge_unittest.run(code, plan, records, modules)
    if texts:
        judge_doctest.run(texts, plan, records, modules)
    records.send("done")
    with contextlib.suppress(Exception):
        sys.stderr.flush()
    # Threads and exit handlers that the student's code has left must not hold up the end.
    os._exit(0)


main()
