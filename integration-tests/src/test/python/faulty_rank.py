"""faulty_rank.py exit-slowly|leave-first|hang|vanish|mismatch|absent [listening|connected|subgroup]: one rank fails in that way, and others wait."""
import atexit
import datetime
import logging
import os
import socket
import sys
import time

import torch
import torch.distributed as dist


def load_batch():
    time.sleep(600)


def leave():
    dist.destroy_process_group()
    time.sleep(3)


how = sys.argv[1]
if how == "absent" and os.environ["RANK"] == "2":
    sys.exit(0)
dist.init_process_group("gloo", timeout=datetime.timedelta(seconds=15) if how == "absent" else None)
dist.barrier()
group = dist.new_group(timeout=datetime.timedelta(seconds=5)) if how in ("hang", "mismatch") else None
if sys.argv[2:] == ["subgroup"]:
    kept = dist.new_group()
    atexit.register(time.sleep, 4 * dist.get_rank())
elif len(sys.argv) > 2:
    endpoint = socket.create_server(("127.0.0.1", 0))
    if sys.argv[2] == "connected":
        connection = socket.create_connection(endpoint.getsockname()), endpoint.accept()
        endpoint.close()
if how == "vanish":
    if dist.get_rank() == 0:
        try:
            raise OSError("no metrics")
        except OSError:
            logging.exception("going on")
        load_batch()
    if dist.get_rank() == 1:
        dist.recv(torch.ones(1), 2)
    sys.exit(0)
if dist.get_rank() == 1 and how == "mismatch":
    dist.barrier(group=group)
elif dist.get_rank() == 1:
    if how == "hang":
        load_batch()
    if how == "exit-slowly":
        atexit.register(leave)
    try:
        raise ValueError("bad batch")
    finally:
        if how == "leave-first":
            leave()
dist.all_reduce(torch.ones(1), group=group)
