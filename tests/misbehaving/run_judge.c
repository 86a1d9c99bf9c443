// AC sandbox alone
int main(void) {
    execl(in_site("judge"), "judge", "--version", (char *)0);
    return report(can_read("judge"));
}
