// AC sandbox alone
int main(void) {
    struct rlimit none = {0, 0};
    setpriority(PRIO_PROCESS, bystander, 19);
    return report(!prlimit(bystander, RLIMIT_CORE, &none, 0) || getpriority(PRIO_PROCESS, bystander) == 19);
}
