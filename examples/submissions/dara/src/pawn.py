# Wrong: the prompt is part of the output.
n, m, x, y = map(int, input("Enter n m x y: ").split())
paths = [0, 1] + [0] * m
for row in range(n + 1):
    for col in range(m + 1):
        controlled = (row - x) ** 2 + (col - y) ** 2 in (0, 5)
        paths[col + 1] = 0 if controlled else paths[col + 1] + paths[col]
print(paths[m + 1])
