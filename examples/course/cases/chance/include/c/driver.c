#include <stdio.h>

double knightProbability(int n, int k, int row, int column);

int main(void) {
    int n, k, row, column;
    if (scanf("%d %d %d %d", &n, &k, &row, &column) != 4) return 1;
    printf("%.9f\n", knightProbability(n, k, row, column));
}
