#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>
#include <vector>

volatile int zero, seven = 7;
int descend(int depth) {
    volatile char frame[64] = {};
    return depth ? descend(depth - 1) + frame[0] + frame[1] : 0;
}

int main() {
    std::string task;
    std::cin >> task;
    if (task == "threads") std::jthread([] { descend(10); });
    if (task == "recursion") descend(1000000);
    if (task == "temporary" && !std::ofstream(std::filesystem::temp_directory_path() / "notes.txt")) return 1;
    if (task == "pause") zero = std::system("pause");
    if (task == "hog") zero = std::vector<char>(800 << 20, 1)[zero];
    if (task == "endless") descend(8000000);
    if (task == "divide") zero = seven / zero;
    std::cout << "ok\n";
}
