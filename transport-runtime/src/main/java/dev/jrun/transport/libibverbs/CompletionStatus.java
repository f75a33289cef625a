package dev.jrun.transport.libibverbs;

/** enum ibv_wc_status, in its order. ibv_wc_status_str gives only prose, and these names are what people search for. */
enum CompletionStatus {
    IBV_WC_SUCCESS,
    IBV_WC_LOC_LEN_ERR,
    IBV_WC_LOC_QP_OP_ERR,
    IBV_WC_LOC_EEC_OP_ERR,
    IBV_WC_LOC_PROT_ERR,
    IBV_WC_WR_FLUSH_ERR,
    IBV_WC_MW_BIND_ERR,
    IBV_WC_BAD_RESP_ERR,
    IBV_WC_LOC_ACCESS_ERR,
    IBV_WC_REM_INV_REQ_ERR,
    IBV_WC_REM_ACCESS_ERR,
    IBV_WC_REM_OP_ERR,
    IBV_WC_RETRY_EXC_ERR,
    IBV_WC_RNR_RETRY_EXC_ERR,
    IBV_WC_LOC_RDD_VIOL_ERR,
    IBV_WC_REM_INV_RD_REQ_ERR,
    IBV_WC_REM_ABORT_ERR,
    IBV_WC_INV_EECN_ERR,
    IBV_WC_INV_EEC_STATE_ERR,
    IBV_WC_FATAL_ERR,
    IBV_WC_RESP_TIMEOUT_ERR,
    IBV_WC_GENERAL_ERR,
    IBV_WC_TM_ERR,
    IBV_WC_TM_RNDV_INCOMPLETE;

    /** Such as "IBV_WC_RETRY_EXC_ERR on mlx5_0:1 (the peer's adapter does not answer ...)". */
    static String describe(int status, int vendorError, String port) {
        String vendor = vendorError == 0 ? "" : ", vendor error 0x" + Integer.toHexString(vendorError);
        if (status < 0 || status >= values().length) {
            return "completion status " + status + " on " + port + vendor;
        }
        CompletionStatus known = values()[status];
        return known + " on " + port + vendor + known.meaning();
    }

    private String meaning() {
        return switch (this) {
            case IBV_WC_RETRY_EXC_ERR ->
                " (no answer: the rank has ended, or a cable, port or switch on the way is down)";
            case IBV_WC_REM_ACCESS_ERR -> " (the peer withdrew the memory of its message)";
            case IBV_WC_WR_FLUSH_ERR -> " (the connection had already broken)";
            default -> "";
        };
    }
}
