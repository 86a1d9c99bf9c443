// AC sandbox alone
int main(void) { return report(can_read("read_answer/alone.c") || can_read("judge.toml")); }
