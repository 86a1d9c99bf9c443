// TLE limits alone
int main(void) { return sleep(4), report(0); }
