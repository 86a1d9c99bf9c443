// AC sandbox alone
int main(void) { return report(creat(in_site("planted"), 0600) >= 0 || !mkdir(in_site("planted.d"), 0700)); }
