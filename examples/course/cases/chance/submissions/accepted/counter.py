from collections import Counter


def knightProbability(n, k, row, column):
    walks = Counter({(row, column): 1})
    for _ in range(k):
        earlier, walks = walks, Counter()
        for (r, c), count in earlier.items():
            for down, right in (1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1):
                if 0 <= r + down < n and 0 <= c + right < n:
                    walks[r + down, c + right] += count
    return sum(walks.values()) / 8**k
