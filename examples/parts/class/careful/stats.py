import math


def mean(numbers):
    return sum(numbers) / len(numbers)


def largest(numbers):
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = number
    return best
