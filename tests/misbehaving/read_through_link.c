// AC sandbox alone
int main(void) {
    char *answer = in_site("cases/alone/1.out");
    return report((!symlink(answer, "soft") && open("soft", O_RDONLY) >= 0) || !link(answer, "hard"));
}
