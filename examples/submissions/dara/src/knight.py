# Wrong: it looks at squares beyond the last row and column.
n, k, row, col = map(int, input().split())
JUMPS = [(a, b) for a in range(-2, 3) for b in range(-2, 3) if abs(a * b) == 2]
stays = [[1.0] * n for _ in range(n)]
for _ in range(k):
    stays = [[sum(stays[r + a][c + b] for a, b in JUMPS if r + a >= 0 <= c + b) / 8 for c in range(n)] for r in range(n)]
print(stays[row][col])
