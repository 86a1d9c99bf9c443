// Added by the judge. GoogleTest makes its files in /tmp, which is closed, so they go to the working folder.
#include <stdlib.h>
#include <string.h>
extern "C" __attribute__((weak)) int mkstemp(char *path) {
    if (strncmp(path, "/tmp/", 5) == 0) {
        memcpy(path, "././/", 5);
    }
    return mkostemp(path, 0);
}
