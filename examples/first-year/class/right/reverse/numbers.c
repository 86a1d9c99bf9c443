#include "numbers.h"
#include <stdio.h>
#include <stdlib.h>

int *read_numbers(int count) {
    int *numbers = malloc(count * sizeof *numbers);
    for (int i = 0; i < count; i++) scanf("%d", &numbers[i]);
    return numbers;
}
