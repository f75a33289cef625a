/* A shared library that turns stdout's buffering off when it is loaded. */
#include <stdio.h>

__attribute__((constructor)) static void unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }
