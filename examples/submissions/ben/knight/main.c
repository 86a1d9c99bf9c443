#include <stdio.h>
#include "board.h"

int main(void) {
    int n, k, row, col;
    if (scanf("%d %d %d %d", &n, &k, &row, &col) != 4) return 1;
    printf("%.9f\n", chance_of_staying(n, k, row, col));
}
