/* Rank 0 or 2 of PmixServerTest's world. Exits with the number of the line that failed. */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) if (!(condition)) exit(__LINE__)

static pmix_proc_t me;

static pmix_proc_t proc(pmix_rank_t rank) {
    pmix_proc_t named = me;
    named.rank = rank;
    return named;
}

static pmix_value_t *get(pmix_rank_t rank, const char *key) {
    pmix_proc_t owner = proc(rank);
    pmix_value_t *value;
    CHECK(PMIx_Get(&owner, key, NULL, 0, &value) == PMIX_SUCCESS);
    return value;
}

int main(void) {
    CHECK(PMIx_Init(&me, NULL, 0) == PMIX_SUCCESS);
    char card[32];
    snprintf(card, sizeof card, "card of %u", me.rank);
    pmix_value_t value = {.type = PMIX_STRING, .data.string = card};
    CHECK(PMIx_Put(PMIX_GLOBAL, "card", &value) == PMIX_SUCCESS);
    CHECK(PMIx_Commit() == PMIX_SUCCESS);
    CHECK(PMIx_Fence(NULL, 0, NULL, 0) == PMIX_SUCCESS);
    printf("size %u universe %u app %u local %u peers %s got %s\n",
           get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE)->data.uint32,
           get(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE)->data.uint32,
           get(me.rank, PMIX_APPNUM)->data.uint32,
           get(me.rank, PMIX_LOCAL_RANK)->data.uint16,
           get(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS)->data.string,
           get(2 - me.rank, "card")->data.string);

    if (me.rank == 0) {
        pmix_proc_t some[] = {proc(0), proc(1), proc(0)}, far = proc(3);
        pmix_value_t *unknown;
        CHECK(PMIx_Fence(some, 2, NULL, 0) == PMIX_SUCCESS);
        CHECK(PMIx_Fence(some + 1, 2, NULL, 0) == PMIX_SUCCESS);
        CHECK(PMIx_Get(&far, "card", NULL, 0, &unknown) == PMIX_ERR_NOT_FOUND);
    } else {
        pmix_info_t help = {.key = PMIX_LOG_STDERR, .value = {.type = PMIX_STRING, .data.string = "help"}};
        CHECK(PMIx_Log(&help, 1, NULL, 0) == PMIX_SUCCESS);
        CHECK(PMIx_Abort(7, "bye", NULL, 0) == PMIX_SUCCESS);
    }
    CHECK(PMIx_Finalize(NULL, 0) == PMIX_SUCCESS);
    return 0;
}
