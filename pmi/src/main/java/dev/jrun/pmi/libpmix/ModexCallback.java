package dev.jrun.pmi.libpmix;

/** A {@code pmix_modex_cbfunc_t} and its context: how a fence or a direct modex ends. Any thread may complete it. */
record ModexCallback(long function, long context) {
    void complete(int status, byte[] data) {
        // libpmix reads the data after this returns, and then hands it to free.
        long copy = data.length == 0 ? 0 : Libc.mallocCopy(data);
        Native.call(function, status, copy, data.length, context, Libc.FREE, copy);
    }
}
