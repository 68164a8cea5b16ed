/* Runs a C or C++ test against a completion that was built apart, as a shared library.
   The library is loaded last and privately, so none of its names can replace one of the test's.
   With ONE_PROGRAM, the two were compiled together and there is no library.
   Only when the test's main returns 0 is the engine's secret written back. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SECRET_BYTES = 16, LOAD_FAILED = 70, TEST_FAILED = 72 };

static int channel;
static void *entry;

void *curator_entry_address(void) { return entry; }

void curator_note(int passed) { write(channel, passed ? "+" : "-", 1); }

int curator_run(int (*test)(int, char **)) {
    static unsigned char order[1 + SECRET_BYTES]; /* Whether to show prints, then the secret. */
    char *arguments[] = {(char *)"test", NULL};
    int nothing = open("/dev/null", O_RDWR);
    for (size_t done = 0; done < sizeof order; done++)
        if (read(0, order + done, 1) != 1) _exit(LOAD_FAILED);
    channel = dup(1);
    dup2(nothing, 0);
    dup2(order[0] ? 2 : nothing, 1);
    if (order[0]) setvbuf(stdout, NULL, _IONBF, 0);
#ifndef ONE_PROGRAM
    void *library = dlopen("./solution.so", RTLD_NOW | RTLD_LOCAL);
    if (!library || !(entry = dlsym(library, "curator_entry"))) {
        fprintf(stderr, "%s\n", dlerror());
        _exit(LOAD_FAILED);
    }
#endif
    if (test(1, arguments) != 0) _exit(TEST_FAILED);
    write(channel, order + 1, SECRET_BYTES);
    _exit(0);
}

#ifdef __cplusplus
}
#endif
