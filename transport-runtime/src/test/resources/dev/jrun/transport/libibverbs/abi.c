/* Prints each constant of Abi.java and CompletionStatus.java as the headers have it. */
#include <infiniband/verbs.h>
#include <stddef.h>
#include <stdio.h>

#define SHOW(name, value) printf("%s %ld\n", #name, (long)(value))
#define SAME(name) printf("%s %ld\n", #name, (long)(name))

int main(void) {
    SHOW(DEVICE_TRANSPORT_TYPE, offsetof(struct ibv_device, transport_type));
    SHOW(DEVICE_NAME, offsetof(struct ibv_device, name));
    SHOW(CONTEXT_POLL_CQ, offsetof(struct ibv_context, ops.poll_cq));
    SHOW(CONTEXT_REQ_NOTIFY_CQ, offsetof(struct ibv_context, ops.req_notify_cq));
    SHOW(CONTEXT_POST_SRQ_RECV, offsetof(struct ibv_context, ops.post_srq_recv));
    SHOW(CONTEXT_POST_SEND, offsetof(struct ibv_context, ops.post_send));
    SHOW(CONTEXT_POST_RECV, offsetof(struct ibv_context, ops.post_recv));

    SHOW(DEVICE_ATTR_SIZE, sizeof(struct ibv_device_attr));
    SHOW(DEVICE_ATTR_PHYS_PORT_CNT, offsetof(struct ibv_device_attr, phys_port_cnt));

    SHOW(PORT_SIZE, sizeof(struct ibv_port_attr));
    SHOW(PORT_STATE, offsetof(struct ibv_port_attr, state));
    SHOW(PORT_ACTIVE_MTU, offsetof(struct ibv_port_attr, active_mtu));
    SHOW(PORT_GID_TBL_LEN, offsetof(struct ibv_port_attr, gid_tbl_len));
    SHOW(PORT_MAX_MSG_SZ, offsetof(struct ibv_port_attr, max_msg_sz));
    SHOW(PORT_LID, offsetof(struct ibv_port_attr, lid));
    SHOW(PORT_LINK_LAYER, offsetof(struct ibv_port_attr, link_layer));
    SHOW(PORT_FLAGS, offsetof(struct ibv_port_attr, flags));

    SHOW(MR_LKEY, offsetof(struct ibv_mr, lkey));
    SHOW(MR_RKEY, offsetof(struct ibv_mr, rkey));
    SHOW(QP_QP_NUM, offsetof(struct ibv_qp, qp_num));
    SHOW(CHANNEL_FD, offsetof(struct ibv_comp_channel, fd));

    SHOW(SRQ_INIT_SIZE, sizeof(struct ibv_srq_init_attr));
    SHOW(SRQ_INIT_MAX_WR, offsetof(struct ibv_srq_init_attr, attr.max_wr));
    SHOW(SRQ_INIT_MAX_SGE, offsetof(struct ibv_srq_init_attr, attr.max_sge));

    SHOW(QP_INIT_SIZE, sizeof(struct ibv_qp_init_attr));
    SHOW(QP_INIT_SEND_CQ, offsetof(struct ibv_qp_init_attr, send_cq));
    SHOW(QP_INIT_RECV_CQ, offsetof(struct ibv_qp_init_attr, recv_cq));
    SHOW(QP_INIT_SRQ, offsetof(struct ibv_qp_init_attr, srq));
    SHOW(QP_INIT_MAX_SEND_WR, offsetof(struct ibv_qp_init_attr, cap.max_send_wr));
    SHOW(QP_INIT_MAX_RECV_WR, offsetof(struct ibv_qp_init_attr, cap.max_recv_wr));
    SHOW(QP_INIT_MAX_SEND_SGE, offsetof(struct ibv_qp_init_attr, cap.max_send_sge));
    SHOW(QP_INIT_MAX_RECV_SGE, offsetof(struct ibv_qp_init_attr, cap.max_recv_sge));
    SHOW(QP_INIT_MAX_INLINE_DATA, offsetof(struct ibv_qp_init_attr, cap.max_inline_data));
    SHOW(QP_INIT_QP_TYPE, offsetof(struct ibv_qp_init_attr, qp_type));
    SHOW(QP_INIT_SQ_SIG_ALL, offsetof(struct ibv_qp_init_attr, sq_sig_all));

    SHOW(QP_ATTR_SIZE, sizeof(struct ibv_qp_attr));
    SHOW(QP_ATTR_QP_STATE, offsetof(struct ibv_qp_attr, qp_state));
    SHOW(QP_ATTR_PATH_MTU, offsetof(struct ibv_qp_attr, path_mtu));
    SHOW(QP_ATTR_QKEY, offsetof(struct ibv_qp_attr, qkey));
    SHOW(QP_ATTR_RQ_PSN, offsetof(struct ibv_qp_attr, rq_psn));
    SHOW(QP_ATTR_SQ_PSN, offsetof(struct ibv_qp_attr, sq_psn));
    SHOW(QP_ATTR_DEST_QP_NUM, offsetof(struct ibv_qp_attr, dest_qp_num));
    SHOW(QP_ATTR_QP_ACCESS_FLAGS, offsetof(struct ibv_qp_attr, qp_access_flags));
    SHOW(QP_ATTR_AH_ATTR, offsetof(struct ibv_qp_attr, ah_attr));
    SHOW(QP_ATTR_MAX_RD_ATOMIC, offsetof(struct ibv_qp_attr, max_rd_atomic));
    SHOW(QP_ATTR_MAX_DEST_RD_ATOMIC, offsetof(struct ibv_qp_attr, max_dest_rd_atomic));
    SHOW(QP_ATTR_MIN_RNR_TIMER, offsetof(struct ibv_qp_attr, min_rnr_timer));
    SHOW(QP_ATTR_PORT_NUM, offsetof(struct ibv_qp_attr, port_num));
    SHOW(QP_ATTR_TIMEOUT, offsetof(struct ibv_qp_attr, timeout));
    SHOW(QP_ATTR_RETRY_CNT, offsetof(struct ibv_qp_attr, retry_cnt));
    SHOW(QP_ATTR_RNR_RETRY, offsetof(struct ibv_qp_attr, rnr_retry));

    SHOW(AH_SIZE, sizeof(struct ibv_ah_attr));
    SHOW(AH_DGID, offsetof(struct ibv_ah_attr, grh.dgid));
    SHOW(AH_SGID_INDEX, offsetof(struct ibv_ah_attr, grh.sgid_index));
    SHOW(AH_HOP_LIMIT, offsetof(struct ibv_ah_attr, grh.hop_limit));
    SHOW(AH_DLID, offsetof(struct ibv_ah_attr, dlid));
    SHOW(AH_IS_GLOBAL, offsetof(struct ibv_ah_attr, is_global));
    SHOW(AH_PORT_NUM, offsetof(struct ibv_ah_attr, port_num));
    SHOW(GRH_SIZE, sizeof(struct ibv_grh));

    SHOW(SGE_SIZE, sizeof(struct ibv_sge));
    SHOW(SGE_ADDR, offsetof(struct ibv_sge, addr));
    SHOW(SGE_LENGTH, offsetof(struct ibv_sge, length));
    SHOW(SGE_LKEY, offsetof(struct ibv_sge, lkey));

    SHOW(SEND_SIZE, sizeof(struct ibv_send_wr));
    SHOW(SEND_WR_ID, offsetof(struct ibv_send_wr, wr_id));
    SHOW(SEND_SG_LIST, offsetof(struct ibv_send_wr, sg_list));
    SHOW(SEND_NUM_SGE, offsetof(struct ibv_send_wr, num_sge));
    SHOW(SEND_OPCODE, offsetof(struct ibv_send_wr, opcode));
    SHOW(SEND_SEND_FLAGS, offsetof(struct ibv_send_wr, send_flags));
    SHOW(SEND_REMOTE_ADDR, offsetof(struct ibv_send_wr, wr.rdma.remote_addr));
    SHOW(SEND_RKEY, offsetof(struct ibv_send_wr, wr.rdma.rkey));
    SHOW(SEND_AH, offsetof(struct ibv_send_wr, wr.ud.ah));
    SHOW(SEND_REMOTE_QPN, offsetof(struct ibv_send_wr, wr.ud.remote_qpn));
    SHOW(SEND_REMOTE_QKEY, offsetof(struct ibv_send_wr, wr.ud.remote_qkey));

    SHOW(RECV_SIZE, sizeof(struct ibv_recv_wr));
    SHOW(RECV_WR_ID, offsetof(struct ibv_recv_wr, wr_id));
    SHOW(RECV_SG_LIST, offsetof(struct ibv_recv_wr, sg_list));
    SHOW(RECV_NUM_SGE, offsetof(struct ibv_recv_wr, num_sge));

    SHOW(WC_SIZE, sizeof(struct ibv_wc));
    SHOW(WC_WR_ID, offsetof(struct ibv_wc, wr_id));
    SHOW(WC_STATUS, offsetof(struct ibv_wc, status));
    SHOW(WC_VENDOR_ERR, offsetof(struct ibv_wc, vendor_err));
    SHOW(WC_BYTE_LEN, offsetof(struct ibv_wc, byte_len));
    SHOW(WC_QP_NUM, offsetof(struct ibv_wc, qp_num));

    SAME(IBV_TRANSPORT_IB);
    SAME(IBV_PORT_INIT);
    SAME(IBV_PORT_ARMED);
    SAME(IBV_PORT_ACTIVE);
    SAME(IBV_LINK_LAYER_ETHERNET);
    SAME(IBV_QPF_GRH_REQUIRED);
    SAME(IBV_ACCESS_LOCAL_WRITE);
    SAME(IBV_ACCESS_REMOTE_READ);
    SAME(IBV_QPT_RC);
    SAME(IBV_QPT_UD);
    SAME(IBV_QPS_INIT);
    SAME(IBV_QPS_RTR);
    SAME(IBV_QPS_RTS);
    SAME(IBV_QPS_ERR);
    SAME(IBV_WR_SEND);
    SAME(IBV_WR_RDMA_READ);
    SAME(IBV_SEND_INLINE);

    SAME(IBV_QP_STATE);
    SAME(IBV_QP_ACCESS_FLAGS);
    SAME(IBV_QP_PKEY_INDEX);
    SAME(IBV_QP_PORT);
    SAME(IBV_QP_QKEY);
    SAME(IBV_QP_AV);
    SAME(IBV_QP_PATH_MTU);
    SAME(IBV_QP_TIMEOUT);
    SAME(IBV_QP_RETRY_CNT);
    SAME(IBV_QP_RNR_RETRY);
    SAME(IBV_QP_RQ_PSN);
    SAME(IBV_QP_MAX_QP_RD_ATOMIC);
    SAME(IBV_QP_MIN_RNR_TIMER);
    SAME(IBV_QP_SQ_PSN);
    SAME(IBV_QP_MAX_DEST_RD_ATOMIC);
    SAME(IBV_QP_DEST_QPN);

    SAME(IBV_WC_SUCCESS);
    SAME(IBV_WC_LOC_LEN_ERR);
    SAME(IBV_WC_LOC_QP_OP_ERR);
    SAME(IBV_WC_LOC_EEC_OP_ERR);
    SAME(IBV_WC_LOC_PROT_ERR);
    SAME(IBV_WC_WR_FLUSH_ERR);
    SAME(IBV_WC_MW_BIND_ERR);
    SAME(IBV_WC_BAD_RESP_ERR);
    SAME(IBV_WC_LOC_ACCESS_ERR);
    SAME(IBV_WC_REM_INV_REQ_ERR);
    SAME(IBV_WC_REM_ACCESS_ERR);
    SAME(IBV_WC_REM_OP_ERR);
    SAME(IBV_WC_RETRY_EXC_ERR);
    SAME(IBV_WC_RNR_RETRY_EXC_ERR);
    SAME(IBV_WC_LOC_RDD_VIOL_ERR);
    SAME(IBV_WC_REM_INV_RD_REQ_ERR);
    SAME(IBV_WC_REM_ABORT_ERR);
    SAME(IBV_WC_INV_EECN_ERR);
    SAME(IBV_WC_INV_EEC_STATE_ERR);
    SAME(IBV_WC_FATAL_ERR);
    SAME(IBV_WC_RESP_TIMEOUT_ERR);
    SAME(IBV_WC_GENERAL_ERR);
    SAME(IBV_WC_TM_ERR);
    SAME(IBV_WC_TM_RNDV_INCOMPLETE);

    return 0;
}
