import os
import sys
import tempfile
import threading


def descend(depth):
    return depth and descend(depth - 1)


task = input()
if task == "threads":
    threading.stack_size(64 << 20)
    threading.Thread(target=descend, args=[10]).start()
if task == "recursion":
    sys.setrecursionlimit(10**6)
    descend(200_000)
if task == "temporary":
    tempfile.TemporaryFile().write(b"x")
    tempfile.NamedTemporaryFile().write(b"x")
if task == "pause":
    os.system("pause")
if task == "hog":
    blocks = [b"x" * (1 << 20) + bytes(block) for block in range(800)]
if task == "endless":
    descend(10**6)
if task == "divide":
    1 // 0
print("ok")
