/* Exchanges every rank's number through Slurm's libpmi2, and prints the sum. */
#include <slurm/pmi2.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK(call) check(call, #call)

static void check(int result, const char *call) {
    if (result != PMI2_SUCCESS) {
        fprintf(stderr, "%s gave %d\n", call, result);
        exit(1);
    }
}

int main(void) {
    int spawned, size, rank, program, length, sum = 0;
    char job[256], host[256], key[PMI2_MAX_KEYLEN], value[PMI2_MAX_VALLEN];

    CHECK(PMI2_Init(&spawned, &size, &rank, &program));
    CHECK(PMI2_Job_GetId(job, sizeof job));
    snprintf(key, sizeof key, "number-%d", rank);
    snprintf(value, sizeof value, "%d", rank);
    CHECK(PMI2_KVS_Put(key, value));
    CHECK(PMI2_KVS_Fence());
    for (int peer = 0; peer < size; peer++) {
        snprintf(key, sizeof key, "number-%d", peer);
        CHECK(PMI2_KVS_Get(job, PMI2_ID_NULL, key, value, sizeof value, &length));
        sum += atoi(value);
    }
    gethostname(host, sizeof host);
    printf("%d of %d on %s, sum %d\n", rank, size, host, sum);
    CHECK(PMI2_Finalize());
    return 0;
}
