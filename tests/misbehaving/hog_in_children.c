// MLE limits family
int main(void) {
    for (int child = 0; child < 4; child++)
        if (!fork()) return touch(12), sleep(1);
    while (wait(0) > 0) {}
    return report(0);
}
