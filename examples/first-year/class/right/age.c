#include <stdio.h>

int main(void) {
    int born, now;
    printf("Year of birth: ");
    if (scanf("%d", &born) != 1) return 1;
    printf("This year: ");
    if (scanf("%d", &now) != 1) return 1;
    printf("%d\n", now - born);
    return 0;
}
