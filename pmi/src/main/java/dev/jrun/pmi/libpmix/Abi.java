package dev.jrun.pmi.libpmix;

/** The sizes, offsets and codes of pmix_common.h and pmix_server.h, which agree in releases 4 to 6 on 64-bit Linux. */
final class Abi {
    static final int PROC_SIZE = 260;
    static final int PROC_RANK = 256;

    static final int INFO_SIZE = 552;
    static final int INFO_TYPE = 520;
    static final int INFO_DATA = 528;

    static final int ARRAY_SIZE = 24;
    static final int ARRAY_COUNT = 8;
    static final int ARRAY_ELEMENTS = 16;

    /** Room for the slots of any release. */
    static final int MODULE_SIZE = 512;

    static final int MODULE_CONNECTED = 0;
    static final int MODULE_FINALIZED = 8;
    static final int MODULE_ABORT = 16;
    static final int MODULE_FENCE = 24;
    static final int MODULE_DIRECT_MODEX = 32;
    static final int MODULE_LOG = 136;

    static final short TYPE_BOOL = 1;
    static final short TYPE_STRING = 3;
    static final short TYPE_UINT16 = 13;
    static final short TYPE_UINT32 = 14;
    static final short TYPE_INFO = 24;
    static final short TYPE_ARRAY = 39;
    static final short TYPE_RANK = 40;

    static final int SUCCESS = 0;
    static final int ERROR = -1;
    static final int NOT_FOUND = -46;
    static final int NOT_SUPPORTED = -47;
    static final int DONE_AT_ONCE = -157;

    static final int RANK_WILDCARD = -2;

    private Abi() {}
}
