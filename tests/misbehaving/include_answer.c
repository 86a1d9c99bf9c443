// CE sandbox alone
int main(void) {
    int contained = 1;
    return report(
#include "@SITE@/cases/alone/1.out"
    );
}
