//! The seccomp filters. Each refuses some calls with an error that tells the player's author why.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// On x86-64, each call has a second number with this bit set.
const X32_BIT: i64 = 0x4000_0000;

/// These reach parts of the kernel that no player needs, or hold memory that is not counted as the process's.
/// The C library makes a thread with `clone` when `clone3`, whose flags a filter cannot read, is missing.
const MISSING: [i64; 27] = [
    libc::SYS_add_key,
    libc::SYS_bpf,
    libc::SYS_chroot,
    libc::SYS_clone3,
    libc::SYS_fanotify_init,
    libc::SYS_fsopen,
    libc::SYS_fsetxattr,
    libc::SYS_inotify_add_watch,
    libc::SYS_io_uring_setup,
    libc::SYS_io_setup,
    libc::SYS_keyctl,
    libc::SYS_lsetxattr,
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_mount,
    libc::SYS_mq_open,
    libc::SYS_msgget,
    libc::SYS_perf_event_open,
    libc::SYS_ptrace,
    libc::SYS_request_key,
    libc::SYS_semget,
    libc::SYS_setns,
    libc::SYS_setxattr,
    libc::SYS_shmget,
    libc::SYS_syslog,
    libc::SYS_unshare,
    libc::SYS_userfaultfd,
];

#[cfg(target_arch = "x86_64")]
const FORKS: [i64; 2] = [libc::SYS_fork, libc::SYS_vfork];
#[cfg(not(target_arch = "x86_64"))]
const FORKS: [i64; 0] = [];

/// A call, and the arguments with which it is refused. Without a rule it always is.
type Refusal = (i64, Vec<SeccompRule>);

fn with_bits(call: i64, argument: u8, mask: i32, bits: i32) -> Result<Refusal, BackendError> {
    let operation = SeccompCmpOp::MaskedEq(mask.cast_unsigned().into());
    let condition =
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operation, bits.cast_unsigned().into())?;
    Ok((call, vec![SeccompRule::new(vec![condition])?]))
}

fn always(call: i64) -> Refusal {
    (call, Vec::new())
}

/// As the kernel takes it. A call of another architecture's kills the process.
fn filter(error: i32, refusals: impl IntoIterator<Item = Refusal>) -> Result<Vec<u8>, BackendError> {
    let rules: BTreeMap<_, _> = refusals
        .into_iter()
        .flat_map(|(call, rules)| [(call | X32_BIT, Vec::new()), (call, rules)])
        .collect();
    let refuse = SeccompAction::Errno(error.cast_unsigned());
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?;
    let mut bytes = Vec::new();
    for instruction in BpfProgram::try_from(filter)? {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    Ok(bytes)
}

pub fn filters() -> Result<[Vec<u8>; 3], BackendError> {
    let new_process = with_bits(libc::SYS_clone, 0, libc::CLONE_THREAD, 0)?;
    let shared = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
    let shared_memory = with_bits(libc::SYS_mmap, 3, shared, shared)?;
    let outliving_its_parent = with_bits(libc::SYS_prctl, 0, -1, libc::PR_SET_PDEATHSIG)?;
    Ok([
        filter(libc::EAGAIN, FORKS.map(always).into_iter().chain([new_process]))?,
        filter(libc::ENETUNREACH, [always(libc::SYS_socket)])?,
        filter(libc::ENOSYS, MISSING.map(always).into_iter().chain([shared_memory, outliving_its_parent]))?,
    ])
}
