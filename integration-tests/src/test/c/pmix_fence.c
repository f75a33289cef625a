/* The smallest PMIx client that needs all of its peers, so that hundreds fit on one host. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

int PMIx_Init(void *self, void *directives, size_t count);
int PMIx_Fence(const void *members, size_t member_count, const void *directives, size_t count);
int PMIx_Finalize(const void *directives, size_t count);

int main(void) {
    if (PMIx_Init(NULL, NULL, 0) != 0 || PMIx_Fence(NULL, 0, NULL, 0) != 0) return 1;
    printf("%s is through\n", getenv("PMIX_RANK"));
    return PMIx_Finalize(NULL, 0) != 0;
}
