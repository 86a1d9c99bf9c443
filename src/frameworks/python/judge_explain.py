"""Turns an exception into a failure: the call, expected and got, and the student's own line."""

from __future__ import annotations

import contextlib
import traceback

from judge_missing import NO_SUCH_NAME, NotDefined
from judge_modules import Modules
from judge_records import Failure
from judge_statements import Statement

MESSAGE_CHARACTERS = 2000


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
