/* Wrong: the counts do not fit in an int. */
#include <stdio.h>

int main(void) {
    int n, m, x, y, paths[22] = {0, 1};
    if (scanf("%d %d %d %d", &n, &m, &x, &y) != 4) return 1;
    for (int row = 0; row <= n; row++)
        for (int col = 0; col <= m; col++) {
            int distance = (row - x) * (row - x) + (col - y) * (col - y);
            paths[col + 1] = distance == 0 || distance == 5 ? 0 : paths[col + 1] + paths[col];
        }
    printf("%d\n", paths[m + 1]);
}
