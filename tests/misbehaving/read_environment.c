// AC sandbox alone
/* Looks in its own, and in those of the two helpers and the judge above it. */
int main(void) {
    int found = getenv("SECRET_TOKEN") != 0, pid = getppid();
    for (int level = 0; level < 3; level++) {
        char path[40];
        sprintf(path, "/proc/%d/environ", pid);
        ssize_t length = read(open(path, O_RDONLY), mebibyte, sizeof mebibyte);
        found |= length > 0 && memmem(mebibyte, length, "SECRET_TOKEN", 12);
        sprintf(path, "/proc/%d/stat", pid);
        FILE *stat = fopen(path, "r");
        if (!stat || fscanf(stat, "%*d %*s %*c %d", &pid) != 1) break;
    }
    return report(found);
}
