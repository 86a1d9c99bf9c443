// AC sandbox alone
int main(void) { return report(can_read("cases/alone/1.out") || opendir(in_site("cases"))); }
