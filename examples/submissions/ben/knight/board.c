#include "board.h"

static double known[101][25][25];
static char is_known[101][25][25];

double chance_of_staying(int n, int k, int row, int col) {
    if (row < 0 || row >= n || col < 0 || col >= n) return 0;
    if (k == 0) return 1;
    if (!is_known[k][row][col]) {
        is_known[k][row][col] = 1;
        for (int down = -2; down <= 2; down++)
            for (int right = -2; right <= 2; right++)
                if (down * down + right * right == 5)
                    known[k][row][col] += chance_of_staying(n, k - 1, row + down, col + right) / 8;
    }
    return known[k][row][col];
}
