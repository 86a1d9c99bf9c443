#include "numbers.h"
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int count;
    printf("How many? ");
    scanf("%d", &count);
    printf("The numbers: ");
    int *numbers = read_numbers(count);
    while (count > 0) printf("%d ", numbers[--count]);
    free(numbers);
    return 0;
}
