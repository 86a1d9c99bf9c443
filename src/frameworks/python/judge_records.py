"""The plan that comes from the judge, and the records that go back to it."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

Failure = dict[str, Any]
Test = TypeVar("Test")


class Plan:
    """What to run. The tests' sources come with it, so that they lie on no disk."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.mark: str = fields["mark"]
        self.tests: list[tuple[str, str]] = fields["tests"]
        self.framework: str = fields["framework"]
        self.sources: dict[str, str] = fields["sources"]
        self.subject: str = fields["subject"]
        self.build: str = fields["build"]
        self.entry: str = fields["entry"]
        # Where each cell starts, if the entry is a notebook.
        self.cells: list[dict[str, Any]] = fields["cells"] or []
        self.own_modules: list[str] = fields["own_modules"]
        self.search_path: list[str] = fields["search_path"]
        # The ids to run, in groups that follow each other. Without any, every test runs.
        self.rounds: list[list[str]] = fields["rounds"]
        self.left_out: set[str] = set(fields["left_out"])
        self.fatal_steps: set[str] = set(fields["fatal_steps"])

    @staticmethod
    def read() -> Plan:
        with open(0, "rb", closefd=False) as stream:
            plan = Plan(json.load(stream))
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        return plan

    def select(self, tests: Iterable[Test], id_of: Callable[[Test], str]) -> list[Test]:
        if not self.rounds:
            return [test for test in tests if id_of(test) not in self.left_out]
        round_of = {test: number for number, ids in enumerate(self.rounds) for test in ids}
        wanted = [test for test in tests if id_of(test) in round_of]
        return sorted(wanted, key=lambda test: round_of[id_of(test)])


class Records:
    """Each record starts with a secret mark, which tells it from whatever is printed."""

    def __init__(self, plan: Plan) -> None:
        self._mark = plan.mark
        self._stream = open(os.dup(1), "wb")  # noqa: SIM115
        self._stdout = sys.stdout
        self._encode = json.JSONEncoder().encode
        self._process = os.getpid()

    def send(self, event: str, begins_lap: bool = False, **fields: Any) -> None:
        # A child that the student's code has forked would report every later test again.
        if os.getpid() != self._process:
            os._exit(0)
        with contextlib.suppress(Exception):
            self._stdout.flush()
        sign = "!" if begins_lap else " "
        record = self._encode({"event": event, **fields})
        self._stream.write(f"{self._mark}{sign}{record}\n".encode())
        self._stream.flush()

    def ready(self) -> None:
        self.send("ready")

    def loaded(self) -> None:
        self.send("loaded")

    def start(
        self, test: str, title: str | None, known_as: str = "", decorators: dict[str, Any] | None = None
    ) -> None:
        file, _, name = (known_as or test).partition("::")
        lines = (title or "").strip().splitlines()
        name = name.replace("::", "/")
        title = lines[0] if lines else None
        self.send("start", True, id=test, name=name, file=file, title=title, decorators=decorators or {})

    def end(self, failure: Failure | None, share: float | None = None) -> None:
        """`share` is the part of its points that a test with partial credit has given."""
        if failure is None and share is not None and share < 1:
            failure = {"kind": "wrong", "message": f"it earns {share:.0%} of this test's points"}
        self.send("end", True, failure=failure, share=share)

    def blocked(self, prefix: str, failure: Failure) -> None:
        """No test whose id starts with the prefix can run."""
        self.send("blocked", id=prefix, failure=failure)
