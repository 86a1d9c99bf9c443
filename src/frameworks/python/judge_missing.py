"""Rewrites the teacher's tests so that a name which the student lacks costs the tests that use it.

Without this, a failed import would cost every test, and a test that expects any exception would pass.
"""

from __future__ import annotations

import ast
import builtins
import re
import sys
import traceback
from collections.abc import Callable
from typing import Any

GUARDED_IMPORT = """
try:
    pass
except ImportError as _error:
    if not _missing.excuses(_error, {module!r}, {name!r}, {known_as!r}, {attempt!r}):
        raise
"""
WATCHED_BLOCK = """
try:
    pass
except (AttributeError, NameError) as _error:
    _missing.notice(_error, {called!r})
    raise
"""
NO_SUCH_NAME = re.compile(r"has no attribute '(\w+)'|^name '(\w+)' is not|import name '(\w+)'")
EXPECTS_AN_ERROR = re.compile(r"[rR]aises\w*\(")
FAILS_THE_TEST = re.compile(r"^(assert False|[\w.]*\bfail\()", re.MULTILINE)
ENDS_THE_FILE = re.compile(r"^raise\b|\b(exit|skip)\(", re.MULTILINE)


class NotDefined(BaseException):
    """A test used a name that the student lacks. It is no Exception, so no test expects it."""


class Usage:
    """What the running test has used, although the student lacks it."""

    def __init__(self, students_file: Callable[[str], str | None]) -> None:
        self.students_file = students_file
        self.missing: str | None = None


class Builtins(dict):  # type: ignore[type-arg]
    """Python looks here last, so it hears of each use of a name whose import has failed."""

    def __init__(self, usage: Usage) -> None:
        super().__init__(vars(builtins))
        self.usage = usage
        self.missing: dict[str, str] = {}

    def __missing__(self, name: str) -> Any:
        if name not in self.missing:
            raise KeyError(name)
        self.usage.missing = self.missing[name]
        raise NotDefined(self.missing[name])


class MissingNames:
    """Those of one file of tests, whose code calls this as `_missing`."""

    def __init__(self, usage: Usage, names: dict[str, Any], path: str) -> None:
        self.usage = usage
        self.names = names
        self.path = path
        # The teacher's own `try` blocks around imports.
        self.attempts: list[ast.Try] = []

    def guard_imports(self, tree: ast.Module) -> None:
        for statement in tree.body:
            if isinstance(statement, ast.Try) and loses_more_than_one_name(statement):
                self.attempts.append(statement)
                statement.body = guarded(statement.body, len(self.attempts) - 1)
        tree.body = guarded(tree.body, None)

    def excuses(
        self, error: ImportError, module: str, name: str, known_as: str, attempt: int | None
    ) -> bool:
        """Whether the import failed for want of the student's name or file, which is then left undefined."""
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        lacks_the_file = isinstance(error, ModuleNotFoundError) and error.name == module
        # A teacher's `try` may well be meant for a package that need not be installed.
        if not self.usage.students_file(file) and not (lacks_the_file and attempt is None):
            return False
        if attempt is not None and self.takes_fallback(self.attempts[attempt], known_as):
            return True
        if not isinstance(self.names["__builtins__"], Builtins):
            self.names["__builtins__"] = Builtins(self.usage)
        # Python's own `sum`, or one that another import has brought, must not stand in for it.
        self.names["__builtins__"].pop(known_as, None)
        self.names.pop(known_as, None)
        self.names["__builtins__"].missing[known_as] = f"{module}.py" if lacks_the_file else name
        return True

    def takes_fallback(self, attempt: ast.Try, name: str) -> bool:
        """Gives this one name the value that the teacher's `except` block has for it, if any."""
        block = attempt.handlers[0].body
        if not re.search(rf"\b{name}\b", text_of(block)) or ENDS_THE_FILE.search(text_of(block)):
            return False
        scratch = dict(self.names)
        scratch.pop(name, None)
        try:
            exec(compile(ast.Module(block, []), self.path, "exec", dont_inherit=True), scratch)  # noqa: S102
            self.names[name] = scratch[name]
        except Exception:  # noqa: BLE001
            return False
        return True

    def notice(self, error: Exception, called: list[str]) -> None:
        """An error that none of the student's code has raised may be about a function that it lacks."""
        frames = traceback.walk_tb(error.__traceback__)
        is_their_own = any(self.usage.students_file(frame.f_code.co_filename) for frame, _ in frames)
        lacking = NO_SUCH_NAME.search(str(error))
        name = lacking.group(lacking.lastindex or 1) if lacking else None
        if name in called and not is_their_own:
            self.usage.missing = name


def text_of(statements: list[ast.stmt]) -> str:
    return "\n".join(map(ast.unparse, statements))


def loses_more_than_one_name(attempt: ast.Try) -> bool:
    imports = [statement for statement in attempt.body if isinstance(statement, ast.ImportFrom)]
    count = sum(len(statement.names) for statement in imports)
    if not count or not attempt.handlers:
        return False
    return count > 1 or bool(ENDS_THE_FILE.search(text_of(attempt.handlers[0].body)))


def wrapped(template: str, body: list[ast.stmt], place: ast.stmt) -> ast.Try:
    attempt = ast.parse(template).body[0]
    assert isinstance(attempt, ast.Try)
    for node in ast.walk(attempt):
        ast.copy_location(node, place)
    attempt.body = body
    return attempt


def guarded(statements: list[ast.stmt], attempt: int | None) -> list[ast.stmt]:
    """Each import becomes one for each of its names, which may fail."""
    result = []
    for statement in statements:
        source = statement.module if isinstance(statement, ast.ImportFrom) else None
        if (
            not isinstance(statement, (ast.Import, ast.ImportFrom))
            or source == "__future__"
            or statement.names[0].name == "*"
            or getattr(statement, "level", None)
        ):
            result.append(statement)
            continue
        for alias in statement.names:
            known_as = alias.asname or alias.name.partition(".")[0]
            template = GUARDED_IMPORT.format(
                module=source or alias.name, name=alias.name, known_as=known_as, attempt=attempt
            )
            single = ast.ImportFrom(source, [alias], 0) if source else ast.Import([alias])
            result.append(wrapped(template, [ast.copy_location(single, statement)], statement))
    return result


def watch_expected_errors(tree: ast.Module) -> None:
    """A test that names AttributeError or NameError is about an absent name, and is left as it is."""
    for node in [node for node in ast.walk(tree) if isinstance(node, (ast.With, ast.Try))]:
        if isinstance(node, ast.With):
            expected = " ".join(ast.unparse(item) for item in node.items)
            expects_one = EXPECTS_AN_ERROR.search(expected)
        else:
            expected = " ".join(ast.unparse(handler.type) for handler in node.handlers if handler.type)
            expects_one = FAILS_THE_TEST.search(text_of(node.body[-1:] + node.orelse))
        if expects_one and "AttributeError" not in expected and "NameError" not in expected:
            called = re.findall(r"(\w+)\(", text_of(node.body))
            node.body = [wrapped(WATCHED_BLOCK.format(called=called), node.body, node)]
