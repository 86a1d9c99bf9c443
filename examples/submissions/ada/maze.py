"""Takes the longest jump first, and down before right: not the reference's path, but a legal one."""
from functools import cache

n = int(input())
grid = [list(map(int, input().split())) for _ in range(n)]


@cache
def path_from(row, col):
    if row == col == n - 1:
        return ((row, col),)
    for jump in range(grid[row][col], 0, -1):
        for r, c in (row + jump, col), (row, col + jump):
            if r < n and c < n and path_from(r, c):
                return ((row, col),) + path_from(r, c)
    return ()


path = path_from(0, 0)
if not path:
    print("No path exists")
else:
    for row in range(n):
        print(*(int((row, col) in path) for col in range(n)))
