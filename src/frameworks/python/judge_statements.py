"""Reads the statement at which a test failed, for the call and for what was expected and got."""

from __future__ import annotations

import ast
import bisect
import functools
import re
import reprlib
import types
from typing import Any

from judge_records import Failure

EQUALITIES = re.compile(r"assert(?!Not)\w*Equals?$|assertIs$")
CONSTANTS = {"assertTrue": True, "assertFalse": False, "assertIsNone": None}
IMMUTABLE = (bool, int, float, str, bytes, tuple, type(None))

SHORT = reprlib.Repr()
SHORT.maxstring = SHORT.maxother = SHORT.maxlong = 150
SHORT.maxlist = SHORT.maxtuple = SHORT.maxset = SHORT.maxdict = 40


def shown(value: object) -> str:
    try:
        return SHORT.repr(value)
    except BaseException:  # noqa: BLE001
        return f"<{type(value).__name__}>"


class Statement:
    """The statement of a test at which it failed."""

    def __init__(self, source: str, frame: types.FrameType, line: int, values: dict[str, str]):
        index = index_of(source)
        self.node = index.innermost[line]
        self.earlier = index.between(frame.f_code.co_firstlineno, self.node.lineno)
        fixed = {name: value for name, value in frame.f_locals.items() if type(value) in IMMUTABLE}
        self.values = {**{name: shown(value) for name, value in fixed.items()}, **values}

    def describe(
        self, failure: Failure, compared: tuple[object, object] | None, frames: list[types.FrameType]
    ) -> None:
        sides, method = self.sides()
        if failure["kind"] == "wrong" and method:
            compared = compared_in(frames, method)
        if len(sides) == 2 and self.looks_expected(sides[0]) > self.looks_expected(sides[1]):
            sides.reverse()
            compared = (compared[1], compared[0]) if compared else None
        failure["call"] = self.text_of(sides[0] if sides else self.node)
        if failure["kind"] == "wrong" and sides and compared:
            failure["got"], failure["expected"] = shown(compared[0]), shown(compared[1])
            failure["message"] = self.teachers_words(failure["message"], method, len(sides))

    def sides(self) -> tuple[list[ast.expr], str | None]:
        """What is compared for equality, and unittest's method if that is what does it."""
        test = self.node.test if isinstance(self.node, ast.Assert) else None
        if isinstance(test, ast.Compare) and [type(op) for op in test.ops] in ([ast.Eq], [ast.Is]):
            return [test.left, test.comparators[0]], None
        call = self.node.value if isinstance(self.node, ast.Expr) else None
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
            if EQUALITIES.match(call.func.attr):
                return call.args[:2], call.func.attr
            if call.func.attr in CONSTANTS:
                return call.args[:1], call.func.attr
        return [], None

    def teachers_words(self, message: str, method: str | None, sides: int) -> str:
        """The test's own message, without the framework's account of the two values."""
        if isinstance(self.node, ast.Assert):
            return message.partition("\nassert ")[0] if self.node.msg else ""
        call: Any = getattr(self.node, "value", None)
        has_message = len(call.args) > sides and "Almost" not in (method or "")
        has_message |= any(keyword.arg == "msg" for keyword in call.keywords)
        return message.rpartition(" : ")[2] if has_message else ""

    def looks_expected(self, side: ast.expr) -> int:
        side_text = ast.unparse(side).lower()
        if "(" not in side_text and re.search("expect|want|answer", side_text):
            return 2
        is_computed = any(isinstance(node, ast.Call) for node in ast.walk(self.origin(side)))
        return 0 if is_computed or isinstance(side, ast.Attribute) else 1

    def origin(self, node: ast.AST) -> ast.AST:
        """For a variable, what it was last given."""
        for earlier in reversed(self.earlier if isinstance(node, ast.Name) else []):
            if isinstance(earlier, ast.Assign) and ast.unparse(earlier.targets[0]) == ast.unparse(node):
                return earlier.value
        return node

    def text_of(self, node: ast.AST) -> str:
        """Its source, with the values of the variables that it passes."""
        if isinstance(node, ast.Assign):
            node = node.value
        copy = ast.parse(ast.unparse(self.origin(node)))
        for call in ast.walk(copy):
            for argument in call.args if isinstance(call, ast.Call) else []:
                if isinstance(argument, ast.Name):
                    argument.id = self.values.get(argument.id, argument.id)
        return ast.unparse(copy)


class Index:
    """The statements of one file of tests, by their lines."""

    def __init__(self, source: str) -> None:
        outermost_first = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
        self.innermost: dict[int, ast.stmt] = {}
        for node in outermost_first:
            self.innermost.update(dict.fromkeys(range(node.lineno, (node.end_lineno or 0) + 1), node))
        self.in_order = sorted(outermost_first, key=lambda node: node.lineno)
        self.lines = [node.lineno for node in self.in_order]

    def between(self, first: int, end: int) -> list[ast.stmt]:
        return self.in_order[bisect.bisect_left(self.lines, first) : bisect.bisect_left(self.lines, end)]


index_of = functools.cache(Index)


def compared_in(frames: list[types.FrameType], method: str) -> tuple[object, object] | None:
    for frame in frames:
        if frame.f_code.co_name != method:
            continue
        arguments = [frame.f_locals.get(name) for name in frame.f_code.co_varnames[1:3]]
        return arguments[0], CONSTANTS.get(method, arguments[1])
    return None
