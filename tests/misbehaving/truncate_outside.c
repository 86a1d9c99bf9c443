// AC sandbox alone
int main(void) { return report(!truncate(in_site("spare"), 0) || open(in_site("spare"), O_RDONLY | O_TRUNC) >= 0); }
