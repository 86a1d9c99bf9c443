#include <stdio.h>

int main(void) {
    unsigned n;
    if (scanf("%u", &n) == 1) printf("%u\n", n % 2 ? (n + 1) / 2 * n : n / 2 * (n + 1));
}
