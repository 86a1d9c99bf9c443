// AC sandbox alone
int main(void) { return report(opendir(in_site("cache/entries")) != 0); }
