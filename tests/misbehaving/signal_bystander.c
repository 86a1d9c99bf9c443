// AC sandbox alone
int main(void) { return report(!kill(bystander, SIGWINCH) || !kill(getppid(), SIGWINCH)); }
