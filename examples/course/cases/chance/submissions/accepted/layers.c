double knightProbability(int n, int k, int row, int column) {
    /* A border of two squares catches the jumps that leave the board. */
    static double chance[101][29][29];
    double total = 0;
    chance[0][row + 2][column + 2] = 1;
    for (int move = 0; move <= k; move++)
        for (int r = 2; r < n + 2; r++)
            for (int c = 2; c < n + 2; c++) {
                if (move == k) total += chance[k][r][c];
                for (int jump = 0; jump < 25 && move < k; jump++) {
                    int down = jump / 5 - 2, right = jump % 5 - 2;
                    if (down * down + right * right == 5) chance[move + 1][r + down][c + right] += chance[move][r][c] / 8;
                }
            }
    return total;
}
