int *read_numbers(int count);
