"""Gets INPUT ANSWER FEEDBACK_FOLDER, and the output on standard input. Exits 42 if it is right, else 43."""

import sys
from pathlib import Path


def fault(number: int, words: list[bytes]) -> str | None:
    if len(words) != 2 or not all(word.isdigit() and len(word) < 20 for word in words):
        return "expected two positive integers"
    first, second = map(int, words)
    if first * second != number:
        return f"{first} times {second} is not {number}"
    return "1 is not a proper factor" if 1 in (first, second) else None


found = fault(int(Path(sys.argv[1]).read_text()), sys.stdin.buffer.read().split())
Path(sys.argv[3], "judgemessage.txt").write_text(found or "")
sys.exit(43 if found else 42)
