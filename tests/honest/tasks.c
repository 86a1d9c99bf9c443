#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int zero, seven = 7;
static void *work(void *unused) { return unused; }
static int descend(int depth) {
    volatile char frame[64] = {0};
    return depth ? descend(depth - 1) + frame[0] + frame[1] : 0;
}

int main(void) {
    char task[20];
    pthread_t thread;
    if (scanf("%19s", task) != 1) return 1;
    if (!strcmp(task, "threads") && (pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0))) return 1;
    if (!strcmp(task, "recursion")) descend(1000000);
    if (!strcmp(task, "temporary") && (!tmpfile() || !fopen("notes.txt", "w"))) return 1;
    if (!strcmp(task, "pause")) zero = system("pause");
    if (!strcmp(task, "hog"))
        for (int block = 0; block < 800; block++) {
            char *volatile memory = malloc(1 << 20);
            memset(memory, 1, 1 << 20);
        }
    if (!strcmp(task, "endless")) descend(8000000);
    if (!strcmp(task, "divide")) zero = seven / zero;
    puts("ok");
}
