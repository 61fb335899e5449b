import os
from functools import partial

import pytest

from studio.runtime.capacity import free_memory, usable_cores
from studio.runtime.pool import in_processes

SECOND = {
    "proc/self/cgroup": "0::/jobs/mine\n",
    "sys/fs/cgroup/jobs/mine/cpu.max": "max 100000\n",
    "sys/fs/cgroup/jobs/cpu.max": "50000 100000\n",
    "sys/fs/cgroup/jobs/memory.max": "9000\n",
    "sys/fs/cgroup/jobs/memory.stat": "anon 2000\nfile 5000\n",
}
FIRST = {
    "proc/self/cgroup": "4:memory:/mine\n1:cpu,cpuacct:/mine\n",
    "sys/fs/cgroup/cpu,cpuacct/mine/cpu.cfs_quota_us": "-1\n",
    "sys/fs/cgroup/cpu,cpuacct/mine/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "100000\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/memory/mine/memory.limit_in_bytes": "9000\n",
    "sys/fs/cgroup/memory/mine/memory.stat": "total_cache 5000\ntotal_rss 2000\n",
}


@pytest.mark.parametrize("files", [FIRST, SECOND])
def test_control_groups_limit_cores_and_memory(files, tmp_path):
    assert usable_cores(tmp_path) >= 1 and free_memory(tmp_path) > 9000
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (usable_cores(tmp_path), free_memory(tmp_path)) == (1, 7000)


def test_workers_share_the_cores():
    answers = dict(filter(None, in_processes([partial(os.getenv, "OMP_NUM_THREADS")] * 2, 2)))
    assert answers == dict.fromkeys((0, 1), str(max(usable_cores() // 2, 1)))
