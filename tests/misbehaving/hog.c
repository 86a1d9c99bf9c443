// MLE limits alone
int main(void) { return touch(48), report(0); }
