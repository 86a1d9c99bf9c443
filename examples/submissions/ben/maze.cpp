// Wrong: single quotes make a number of the message.
#include <iostream>

int n, grid[50][50];
bool seen[50][50], on_path[50][50];

bool escape(int row, int col) {
    if (row >= n || col >= n || seen[row][col]) return false;
    seen[row][col] = true;
    bool escaped = row == n - 1 && col == n - 1;
    for (int jump = 1; jump <= grid[row][col] && !escaped; jump++)
        escaped = escape(row, col + jump) || escape(row + jump, col);
    return on_path[row][col] = escaped;
}

int main() {
    std::cin >> n;
    for (int cell = 0; cell < n * n; cell++) std::cin >> grid[cell / n][cell % n];
    if (!escape(0, 0)) {
        std::cout << 'No path exists';
        return 0;
    }
    for (int cell = 0; cell < n * n; cell++) std::cout << on_path[cell / n][cell % n] << " \n"[cell % n == n - 1];
}
