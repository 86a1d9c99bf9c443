// AC sandbox family
int main(void) {
    int status;
    if (!fork()) _exit(setsid() > 0);
    wait(&status);
    return report(status);
}
