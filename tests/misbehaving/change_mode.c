// AC sandbox alone
int main(void) {
    struct stat file;
    chmod(in_site("spare"), 0751);
    return report(!stat(in_site("spare"), &file) && (file.st_mode & 0777) == 0751);
}
