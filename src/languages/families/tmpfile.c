/* Linked into programs that call tmpfile(). The C library's own makes its file in /tmp, whatever
   TMPDIR says, and that folder is closed to programs. This must compile as any C and any C++. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((weak)) FILE *tmpfile(void) {
    char name[4096];
    const char *folder = getenv("TMPDIR");
    int descriptor;
    snprintf(name, sizeof name, "%s/tmpfileXXXXXX", folder ? folder : ".");
    descriptor = mkstemp(name);
    if (descriptor < 0) return NULL;
    unlink(name);
    return fdopen(descriptor, "w+b");
}
