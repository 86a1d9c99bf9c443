#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int count;
    scanf("%d", &count);
    int *numbers = malloc(count * sizeof *numbers);
    for (int i = 0; i < count; i++) scanf("%d", &numbers[i]);
    for (int i = count - 1; i >= 0; i--) printf("%d ", numbers[i]);
    return 0;
}
