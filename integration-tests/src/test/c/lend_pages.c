/* Writes 64 MiB by vmsplice, from two buffers in turn. A buffer is filled anew once the other has pushed it out of the pipe. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/uio.h>

#define BYTES (1 << 20)

int main(void) {
    static char buffers[2][BYTES] __attribute__((aligned(4096)));
    for (int turn = 0; turn < 64; turn++) {
        char *buffer = buffers[turn % 2];
        memset(buffer, '0' + turn, BYTES);
        for (int end = 63; end < BYTES; end += 64) buffer[end] = '\n';
        for (struct iovec rest = {buffer, BYTES}; rest.iov_len > 0;) {
            ssize_t count = vmsplice(1, &rest, 1, 0);
            if (count < 0) return 1;
            rest = (struct iovec){(char *) rest.iov_base + count, rest.iov_len - count};
        }
    }
    return 0;
}
