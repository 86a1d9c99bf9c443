import math
import os  # noqa


def mean(x):
    return sum(x) / len(x)


def largest(x):
    return max(x)
