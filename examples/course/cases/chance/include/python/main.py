# The student's file is given the name solution.py, whatever it was called.
from solution import knightProbability

print(knightProbability(*map(int, input().split())))
