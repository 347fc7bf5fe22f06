//! A description of the machine, for benchmark reports.

use std::collections::BTreeMap;

/// Cores that are alike in speed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CoreKind {
    /// How many physical cores.
    pub cores: usize,
    /// The ids of their logical CPUs, where the system has ids.
    pub cpus: Vec<usize>,
}

/// The machine. What the system does not tell is left out.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The CPU's name.
    pub model: Option<String>,
    /// The physical cores of the whole machine.
    pub physical_cores: usize,
    /// The logical CPUs of the whole machine.
    pub logical_cores: usize,
    /// The ids of the CPUs that this process may run on.
    pub allowed_cpus: Option<Vec<usize>>,
    /// The physical cores among those that this process may run on.
    pub allowed_cores: usize,
    /// The kinds of core, fastest first.
    pub core_kinds: Vec<CoreKind>,
    /// The operating system, its kernel and the architecture.
    pub os: String,
    /// How many data caches there are of each level and size in bytes.
    pub caches: BTreeMap<(u32, u64), usize>,
    /// The NUMA nodes.
    pub numa_nodes: Option<usize>,
    /// The greatest clock frequency, or else the current one.
    pub megahertz: Option<u64>,
    /// The frequency governors in use.
    pub governor: Option<String>,
}

impl Machine {
    /// Looks at this machine.
    pub fn detect() -> Machine {
        super::system::machine()
    }
}
