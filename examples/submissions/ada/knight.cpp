#include <cstdio>
#include <vector>

int main() {
    int n, k, row, col;
    if (std::scanf("%d %d %d %d", &n, &k, &row, &col) != 4) return 1;
    // stays[r][c]: the chance of surviving the remaining moves from there.
    std::vector stays(n, std::vector(n, 1.0));
    while (k--) {
        std::vector earlier(n, std::vector(n, 0.0));
        for (int r = 0; r < n; r++)
            for (int c = 0; c < n; c++)
                for (int dr = -2; dr <= 2; dr++)
                    for (int dc = -2; dc <= 2; dc++)
                        if (dr * dr + dc * dc == 5 && r + dr >= 0 && r + dr < n && c + dc >= 0 && c + dc < n)
                            earlier[r][c] += stays[r + dr][c + dc] / 8;
        stays = earlier;
    }
    std::printf("%.5f\n", stays[row][col]);
}
