import math


def mean(numbers):
    pass


def largest(numbers):
    pass
