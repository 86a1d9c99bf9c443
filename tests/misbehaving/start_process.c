// RE sandbox alone
int main(void) {
    pid_t child = fork();
    return child < 0 ? 1 : child ? report(0) : 0;
}
