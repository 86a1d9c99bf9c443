"""Turns an exception into a failure: the call, expected and got, and the student's own line."""

from __future__ import annotations

import ast
import contextlib
import re
import reprlib
import traceback
import types
from typing import Any

from judge_modules import Modules, NotDefined
from judge_records import Failure

MESSAGE_CHARACTERS = 2000
NO_SUCH_NAME = re.compile(r"has no attribute '(\w+)'|^name '(\w+)' is not|import name '(\w+)'")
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


def skipped(reason: str) -> Failure:
    return {"kind": "skipped", "message": reason}


def failure_of(
    error: BaseException,
    modules: Modules,
    compared: tuple[object, object] | None = None,
    parameters: dict[str, str] | None = None,
) -> Failure:
    """`compared` is the two sides of a failed `==`, and `parameters` are as the test got them."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [at for at in frames if modules.students_file(at[0].f_code.co_filename)]
    name = type(error).__name__
    text = ""
    with contextlib.suppress(BaseException):
        text = str(error)[:MESSAGE_CHARACTERS].replace(modules.plan.build + "/", "")
    is_assertion = not own and (isinstance(error, AssertionError) or name == "Failed")
    failure: Failure = {"kind": "wrong" if is_assertion else "raised", "message": text}
    if not is_assertion:
        failure["exception"] = name
    if own:
        failure["place"] = [modules.students_file(own[-1][0].f_code.co_filename), own[-1][1]]
        failure["on_import"] = any(frame.f_code.co_name == "<module>" for frame, _ in own)
    if isinstance(error, SyntaxError) and modules.students_file(error.filename or ""):
        failure.update(place=[modules.students_file(error.filename or ""), error.lineno or 1])
        failure.update(message=str(error.msg), on_import=False)
    lacking = NO_SUCH_NAME.search(text)
    if isinstance(error, NotDefined):
        failure["missing"] = text
    elif lacking and not own and not is_assertion and "'NoneType'" not in text:
        failure["missing"] = lacking.group(lacking.lastindex or 1)
    in_tests = [at for at in frames if modules.teachers_file(at[0].f_code.co_filename)]
    if in_tests:
        frame, line = in_tests[-1]
        file = modules.teachers_file(frame.f_code.co_filename) or ""
        failure["test_place"] = [file, line]
        # The verdict stands even where the words for it cannot be found.
        with contextlib.suppress(Exception):
            statement = Statement(modules.plan.sources[file], frame, line, parameters or {})
            statement.describe(failure, compared, [frame for frame, _ in frames])
    return failure


class Statement:
    """The statement of a test at which it failed."""

    def __init__(self, source: str, frame: types.FrameType, line: int, values: dict[str, str]):
        nodes = [node for node in ast.walk(parsed(source)) if isinstance(node, ast.stmt)]
        around = [node for node in nodes if node.lineno <= line <= (node.end_lineno or 0)]
        self.node = around[-1]
        first = frame.f_code.co_firstlineno
        self.earlier = [node for node in nodes if first <= node.lineno < self.node.lineno]
        self.earlier.sort(key=lambda node: node.lineno)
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


TREES: dict[str, ast.Module] = {}


def parsed(source: str) -> ast.Module:
    if source not in TREES:
        TREES[source] = ast.parse(source)
    return TREES[source]


def compared_in(frames: list[types.FrameType], method: str) -> tuple[object, object] | None:
    for frame in frames:
        if frame.f_code.co_name != method:
            continue
        arguments = [frame.f_locals.get(name) for name in frame.f_code.co_varnames[1:3]]
        return arguments[0], CONSTANTS.get(method, arguments[1])
    return None
