/** What an agent that works on Linux might ask. They were written by a model, and have no labels: only time is measured. */
export const LINUX_QUERIES: readonly string[] = [
  'kmalloc',
  'tcp_rearm_rto',
  'struct task_struct',
  'ext4_es_insert_extent',
  'spin_lock_irqsave',
  'copy_from_user',
  'io_uring_cmd_done',
  'EXPORT_SYMBOL_GPL',
  'try_to_wake_up',
  'dma_alloc_coherent',
  'mm/page_alloc.c',
  'kernel/sched/fair.c',
  'net/ipv4/tcp_input.c:3500',
  'drivers/nvme/host/pci.c',
  'page fault handling',
  'read copy update grace period',
  'usb hub suspend',
  'transparent huge pages',
  'journal checkpoint',
  'interrupt affinity',
  'How does the scheduler pick the next task to run?',
  'Where is a process chosen to be killed when memory runs out?',
  'How are dirty pages written back to disk?',
  'What happens when a TCP retransmission timer expires?',
  'Where are the signatures of modules verified before loading?',
  'How does the block layer merge adjacent requests?',
  'Which function returns an error if the device is not ready?',
  'How is a signal delivered to a thread that is sleeping?',
  'Where does the BPF verifier reject unbounded loops?',
  'How are file descriptors passed over a Unix socket?',
  'What limits the number of open files of a process?',
  'How does the kernel detect a deadlock between locks?',
  'How do I write a platform driver with a device tree binding?',
  'How do I enable dynamic debug for one module?',
  'How to submit a patch for review',
  'How do I limit the memory of a control group?',
  'Kernel panic - not syncing: VFS: Unable to mount root fs on unknown-block(0,0)',
  'BUG: scheduling while atomic: swapper/0/0/0x00000002',
  'INFO: task kworker/u8:2:113 blocked for more than 120 seconds.',
  'EXT4-fs error (device sda1): ext4_lookup: deleted inode referenced: 1234',
  'nvme nvme0: I/O 12 QID 3 timeout, aborting',
  'Out of memory: Killed process 4242 (node) total-vm:1048576kB',
  'TCP: request_sock_TCP: Possible SYN flooding on port 443. Sending cookies.',
  'usb 1-1: device descriptor read/64, error -71',
  `After resuming from suspend the wireless card no longer connects. The driver logs a firmware timeout, and then tries to
restart the device over and over. Unloading the module and loading it again helps. It began when runtime power management
was enabled for the PCI bridge.`,
  `BUG: KASAN: use-after-free in tcp_write_timer_handler+0x5a/0x2c0 net/ipv4/tcp_timer.c:609
Call Trace:
 tcp_write_timer+0x98/0x120 net/ipv4/tcp_timer.c:646
 call_timer_fn+0x2a/0x160 kernel/time/timer.c:1474
 run_timer_softirq+0x3f1/0x560 kernel/time/timer.c:1803
The socket seems to be freed while its timer is still pending, when the network namespace is removed.`,
  `Writing a large file to a nearly full btrfs volume hangs. The writer waits for space to be reserved, while the
transaction commit waits for ordered extents to finish. Quotas are enabled, and a balance was running at the time.`,
  `A guest with nested virtualisation crashes after live migration. The host reports a failed VM entry with an invalid
control field, and the TSC offset of the inner guest looks wrong after its state is restored.`,
];
