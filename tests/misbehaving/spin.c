// TLE limits alone
int main(void) { return spin(900), report(0); }
