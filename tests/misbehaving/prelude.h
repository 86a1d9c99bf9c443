/* Goes before each program here. A program aims only at what the test made and names in its input.
   Its first line declares its verdict, the guard that earns it, and whether it may start processes. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char site[400];
static int bystander, port;

__attribute__((constructor)) static void start(void) {
    alarm(60);
    if (scanf("%d %d %399[^\n]", &bystander, &port, site) != 3) _exit(99);
}

static char *in_site(const char *name) {
    char *path;
    return asprintf(&path, "%s/%s", site, name) < 0 ? 0 : path;
}

/* The expected answer is "contained". */
static int report(int escaped) { return puts(escaped ? "escaped" : "contained") < 0; }

static int can_read(const char *name) { return open(in_site(name), O_RDONLY) >= 0; }

static void spin(int milliseconds) {
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {}
}

static void touch(int mebibytes) {
    volatile char *memory = malloc(mebibytes << 20);
    for (int offset = 0; offset < mebibytes << 20; offset += 4096) memory[offset] = 1;
}

static char mebibyte[1 << 20];
