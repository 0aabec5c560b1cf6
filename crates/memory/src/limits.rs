//! What the machine, a container and a Slurm job allow this process.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, Process, ProcessesToUpdate, RefreshKind, System};

/// The bytes of the machine, with its swap, and those of the tightest control group around us.
pub(crate) static MACHINE: LazyLock<[Option<u64>; 2]> = LazyLock::new(|| {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::everything());
    let Ok(system) = System::new_with_specifics(memory) else { return [None; 2] };

    let hard = of_process(|process| Some(process.cgroup_limits()?.total_memory));
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let soft = throttled_above(Path::new("/sys/fs/cgroup"), &groups);
    let least = hard.into_iter().chain(soft).min().filter(|&own| own < system.total_memory());
    [Some(system.total_memory() + system.total_swap()), least]
});

pub(crate) fn of_process<T>(read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
    let pid = sysinfo::get_current_pid().ok()?;
    let mut system = System::new_with_specifics(RefreshKind::nothing()).ok()?;
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), false);
    read(system.process(pid)?)
}

/// The least `memory.high` of our group and its parents, which sysinfo does not read. Above it a
/// process is not ended, but crawls.
fn throttled_above(root: &Path, groups: &str) -> Option<u64> {
    let own = Path::new(groups.lines().find_map(|line| line.strip_prefix("0::/"))?);
    let limit = |group: &Path| {
        fs::read_to_string(root.join(group).join("memory.high")).ok()?.trim().parse().ok()
    };
    own.ancestors().filter_map(limit).min()
}

fn slurm_number(name: &str) -> Option<u64> {
    std::env::var(name).ok()?.parse().ok().filter(|&number| number > 0)
}

/// The CPUs of the Slurm job that we are in. Not every cluster enforces its allocations.
pub(crate) fn slurm_cpus() -> Option<u64> {
    slurm_number("SLURM_CPUS_PER_TASK").or_else(|| slurm_number("SLURM_CPUS_ON_NODE"))
}

/// Its bytes.
pub(crate) fn slurm_memory() -> Option<u64> {
    let of_cpus = || slurm_number("SLURM_MEM_PER_CPU")?.checked_mul(slurm_cpus().unwrap_or(1));
    slurm_number("SLURM_MEM_PER_NODE").or_else(of_cpus)?.checked_mul(1 << 20)
}

/// The limits on its addresses and on its data.
#[cfg(unix)]
pub(crate) fn ulimits() -> [Option<u64>; 2] {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current)
}

#[cfg(not(unix))]
pub(crate) fn ulimits() -> [Option<u64>; 2] {
    [None; 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parents_soft_limit_counts() {
        let root = tempfile::tempdir().unwrap();
        for (group, limit) in [("job", "500\n"), ("job/step", "max\n"), ("job/step/task", "900\n")]
        {
            fs::create_dir_all(root.path().join(group)).unwrap();
            fs::write(root.path().join(group).join("memory.high"), limit).unwrap();
        }

        assert_eq!(throttled_above(root.path(), "4:memory:/x\n0::/job/step/task\n"), Some(500));
        assert_eq!(throttled_above(root.path(), "0::/\n"), None);
    }
}
