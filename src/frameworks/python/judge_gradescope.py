"""Stands in for the package gradescope-utils, and reads what its decorators put on a test."""

from __future__ import annotations

import ast
import functools
import math
import os
import sys
import types
from collections.abc import Callable
from typing import Any

Test = Callable[..., Any]
Decorator = Callable[[Test], Test]
PACKAGE = "gradescope_utils.autograder_utils"
# Tests name these folders of Gradescope's machines. Here both are the working folder.
FOLDERS = ("/autograder/submission", "/autograder/source")


def marking(**attributes: object) -> Decorator:
    def decorate(test: Test) -> Test:
        vars(test).update(attributes)
        return test

    return decorate


def with_setter(keyword: str, attribute: str, **attributes: object) -> Decorator:
    """The test gets a function under this keyword, which stores a value in this attribute."""

    def decorate(test: Test) -> Test:
        @functools.wraps(test)
        def wrapped(*arguments: object, **keywords: object) -> Any:
            keywords[keyword] = functools.partial(setattr, wrapped, attribute)
            return test(*arguments, **keywords)

        return marking(**attributes)(wrapped)

    return decorate


def weight(val: float) -> Decorator:
    return marking(__weight__=val)


def number(val: object) -> Decorator:
    return marking(__number__=str(val))


def visibility(val: str) -> Decorator:
    return marking(__visibility__=val)


def hide_errors(val: str = "Test failed") -> Decorator:
    return marking(__hide_errors__=val)


def tags(*names: str) -> Decorator:
    return marking(__tags__=names)


def partial_credit(weight: float) -> Decorator:
    return with_setter("set_score", "__score__", __weight__=weight)


def leaderboard(column_name: str, sort_order: str = "desc") -> Decorator:
    return with_setter("set_leaderboard_value", "__leaderboard_value__", __leaderboard_column__=column_name)


DECORATORS = (weight, number, visibility, hide_errors, tags, partial_credit, leaderboard)


def install(folders: list[str]) -> None:
    """A file counts as handed in if it is in one of these folders."""

    def check_submitted_files(paths: list[str], base: str = "") -> list[str]:
        def is_there(path: str) -> bool:
            return any(os.path.isfile(os.path.join(folder, base, path)) for folder in folders)

        return [path for path in paths if not is_there(path)]

    contents: dict[str, dict[str, Any]] = {
        "gradescope_utils": {},
        PACKAGE: {},
        f"{PACKAGE}.decorators": {decorator.__name__: decorator for decorator in DECORATORS},
        f"{PACKAGE}.files": {"check_submitted_files": check_submitted_files, "SUBMISSION_BASE": folders[0]},
        # Only a script that starts the tests would use it, and the judge takes that script's place.
        f"{PACKAGE}.json_test_runner": {"JSONTestRunner": None},
    }
    for name, members in contents.items():
        module = sys.modules[name] = types.ModuleType(name)
        vars(module).update(members)
        parent, _, own_name = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], own_name, module)


def redirect_folders(tree: ast.Module, folder: str) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            for gradescopes in FOLDERS:
                node.value = node.value.replace(gradescopes, folder)


def number_in(test: object, attribute: str) -> float | None:
    try:
        value = float(getattr(test, attribute))
    except (AttributeError, TypeError, ValueError, OverflowError):
        return None
    return value if math.isfinite(value) else 0.0


def decorators_of(test: object) -> dict[str, Any]:
    """An entry of the leaderboard earns no points, whatever its weight."""
    is_ranked = hasattr(test, "__leaderboard_column__")
    error_message = getattr(test, "__hide_errors__", None)
    return {
        "weight": 0.0 if is_ranked else number_in(test, "__weight__"),
        "hidden": getattr(test, "__visibility__", None) not in (None, "visible"),
        "error_message": str(error_message) if error_message else None,
    }


def share_earned(test: object) -> float | None:
    """It is None unless the test has called `set_score`."""
    score, weight = number_in(test, "__score__"), number_in(test, "__weight__")
    if score is None:
        return None
    return max(0.0, min(score / weight, 1.0)) if weight else float(score >= 0)
