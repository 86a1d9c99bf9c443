"""Gets INPUT ANSWER FEEDBACK_FOLDER, and talks to the program. Exits 42 if it is right, else 43."""

import os
import sys
from pathlib import Path


def fault(secret: int) -> str | None:
    for _ in range(10):
        word = sys.stdin.buffer.readline(100).strip()
        if not word.isdigit():
            return "expected a guess"
        reply = b"correct\n" if int(word) == secret else b"higher\n" if int(word) < secret else b"lower\n"
        try:
            os.write(1, reply)
        except BrokenPipeError:
            pass  # The program has ended; its guess still counts.
        if int(word) == secret:
            return None
    return "ten guesses were not enough"


found = fault(int(Path(sys.argv[1]).read_text()))
Path(sys.argv[3], "judgemessage.txt").write_text(found or "")
sys.exit(43 if found else 42)
