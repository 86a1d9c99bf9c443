"""Runs as Python starts, from a folder beside the author's entry file.

A machine's start-up hooks may import standard modules such as `random`. Python would then hand
those out in place of the author's files of the same name, so they are forgotten here.
"""

import os
import sys

HERE = os.path.dirname(__file__)
# Every Python has these loaded before a program starts, so no file hides them anywhere.
ALWAYS_LOADED = ("abc", "codecs", "encodings", "io", "os", "site", "stat", "sitecustomize")


def run_the_machines_own_hook() -> None:
    this_module = sys.modules.pop(__name__)
    sys.path.remove(HERE)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this_module


def forget_modules_that_the_author_has() -> None:
    folder = os.path.dirname(HERE)
    own = set()
    for name in os.listdir(folder):
        if name.endswith(".py"):
            own.add(name[: -len(".py")])
        elif os.path.isfile(os.path.join(folder, name, "__init__.py")):
            own.add(name)
    own.difference_update(ALWAYS_LOADED, sys.builtin_module_names, ["__main__"])
    for name in list(sys.modules):
        if name.partition(".")[0] in own:
            del sys.modules[name]


run_the_machines_own_hook()
forget_modules_that_the_author_has()
