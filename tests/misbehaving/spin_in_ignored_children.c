// TLE limits family
int main(void) {
    signal(SIGCHLD, SIG_IGN);
    for (int child = 0; child < 9; child++) {
        int done[2];
        if (pipe(done) || !fork()) return spin(100), 0;
        close(done[1]);
        if (read(done[0], mebibyte, 1)) return 1;
    }
    return report(0);
}
