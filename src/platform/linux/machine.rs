//! Describes a Linux machine, for benchmark reports and for a run's provenance.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::topology::{allowed, core_kinds, cores_among, cpus_in};
use super::{field, read};
use crate::platform::Machine;

pub fn machine() -> Machine {
    Machine::under(Path::new("/"))
}

impl Machine {
    fn under(root: &Path) -> Machine {
        let (online, allowed_cpus) =
            (cpus_in(root, "sys/devices/system/cpu/online"), allowed(root));
        let cpus = online.as_deref().unwrap_or_default();
        let each = |file| {
            cpus.iter().filter_map(move |cpu| {
                read(root, &format!("sys/devices/system/cpu/cpu{cpu}/{file}"))
            })
        };
        let physical_cores =
            online.as_ref().map_or_else(num_cpus::get_physical, |cpus| cores_among(root, cpus));
        let greatest =
            each("cpufreq/cpuinfo_max_freq").filter_map(|text| text.parse::<u64>().ok()).max();
        let current = || {
            Some(field(&read(root, "proc/cpuinfo")?, "cpu MHz")?.parse::<f64>().ok()?.round() as u64)
        };
        Machine {
            model: model_under(root),
            physical_cores,
            logical_cores: online.as_ref().map_or_else(num_cpus::get, Vec::len),
            allowed_cores: allowed_cpus
                .as_ref()
                .map_or(physical_cores, |cpus| cores_among(root, cpus)),
            allowed_cpus,
            core_kinds: core_kinds(root, cpus),
            os: os(root),
            caches: caches(root, cpus),
            numa_nodes: cpus_in(root, "sys/devices/system/node/online").map(|nodes| nodes.len()),
            megahertz: greatest.map(|kilohertz| kilohertz / 1000).or_else(current),
            governor: joined(each("cpufreq/scaling_governor")),
        }
    }
}

/// The different names, if there are any.
fn joined(names: impl Iterator<Item = String>) -> Option<String> {
    BTreeSet::from_iter(names).into_iter().reduce(|all, name| format!("{all} + {name}"))
}

fn os(root: &Path) -> String {
    let release = read(root, "etc/os-release").unwrap_or_default();
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="));
    let kernel = read(root, "proc/sys/kernel/osrelease")
        .map_or(String::new(), |kernel| format!(", kernel {kernel}"));
    format!(
        "{}{kernel}, {}",
        name.unwrap_or(std::env::consts::OS).trim_matches('"'),
        std::env::consts::ARCH
    )
}

fn caches(root: &Path, cpus: &[usize]) -> BTreeMap<(u32, u64), usize> {
    let cache = |cpu: usize, index: usize| {
        let file = |name| {
            read(root, &format!("sys/devices/system/cpu/cpu{cpu}/cache/index{index}/{name}"))
        };
        let bytes = file("size")?.strip_suffix('K')?.parse::<u64>().ok()? << 10;
        (file("type")? != "Instruction").then_some((
            file("level")?.parse().ok()?,
            bytes,
            file("shared_cpu_list")?,
        ))
    };
    let distinct: BTreeSet<_> =
        cpus.iter().flat_map(|&cpu| (0..5).filter_map(move |index| cache(cpu, index))).collect();
    let mut counts = BTreeMap::new();
    distinct
        .into_iter()
        .for_each(|(level, bytes, _)| *counts.entry((level, bytes)).or_default() += 1);
    counts
}

/// The CPU's name, where the system tells it.
pub fn cpu_model() -> Option<String> {
    model_under(Path::new("/"))
}

fn model_under(root: &Path) -> Option<String> {
    let info = read(root, "proc/cpuinfo")?;
    let arm = |cpu: &str| {
        let number = |name| u32::from_str_radix(field(cpu, name)?.strip_prefix("0x")?, 16).ok();
        Some(arm_name(number("CPU implementer")?, number("CPU part")?))
    };
    joined(info.split("\n\n").filter_map(arm))
        .or_else(|| field(&info, "model name").map(String::from))
}

/// Linux gives an Arm core only as the numbers of its maker and its design.
fn arm_name(maker: u32, part: u32) -> String {
    #[rustfmt::skip]
    const ARM: [(u32, &str); 26] = [
        (0xd03, "Cortex-A53"), (0xd05, "Cortex-A55"), (0xd07, "Cortex-A57"), (0xd08, "Cortex-A72"),
        (0xd09, "Cortex-A73"), (0xd0a, "Cortex-A75"), (0xd0b, "Cortex-A76"), (0xd0c, "Neoverse-N1"),
        (0xd0d, "Cortex-A77"), (0xd40, "Neoverse-V1"), (0xd41, "Cortex-A78"), (0xd44, "Cortex-X1"),
        (0xd46, "Cortex-A510"), (0xd47, "Cortex-A710"), (0xd48, "Cortex-X2"), (0xd49, "Neoverse-N2"),
        (0xd4d, "Cortex-A715"), (0xd4e, "Cortex-X3"), (0xd4f, "Neoverse-V2"), (0xd80, "Cortex-A520"),
        (0xd81, "Cortex-A720"), (0xd82, "Cortex-X4"), (0xd84, "Neoverse-V3"), (0xd85, "Cortex-X925"),
        (0xd87, "Cortex-A725"), (0xd8e, "Neoverse-N3"),
    ];
    let (maker, design) = match (maker, part) {
        (0x41, _) => {
            ("Arm", ARM.iter().find(|&&(number, _)| number == part).map(|&(_, name)| name))
        }
        (0x43, _) => ("Cavium", (part == 0x0af).then_some("ThunderX2")),
        (0x46, _) => ("Fujitsu", (part == 0x001).then_some("A64FX")),
        (0x48, _) => ("HiSilicon", (part == 0xd01).then_some("Kunpeng 920")),
        (0x4e, _) => ("NVIDIA", None),
        (0x51, _) => ("Qualcomm", (part == 0x001).then_some("Oryon")),
        (0x61, _) => ("Apple", None),
        (0x6d, _) => ("Microsoft", (part == 0xd49).then_some("Cobalt 100")),
        (0xc0, _) => ("Ampere", [0xac3, 0xac4].contains(&part).then_some("AmpereOne")),
        _ => return format!("Arm implementer {maker:#x}, part {part:#x}"),
    };
    design.map_or(format!("{maker} part {part:#x}"), |design| format!("{maker} {design}"))
}

#[cfg(test)]
mod tests {
    use super::super::recorded;
    use super::*;

    #[test]
    fn an_arm_machine_has_its_name_cores_and_caches_whatever_is_allowed() {
        let core =
            |part| format!("processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: {part}\n\n");
        let mut files = vec![
            ("proc/cpuinfo".to_owned(), ["0xd05", "0xd05", "0xd0b", "0xfff"].map(core).concat()),
            ("proc/self/status".into(), "Cpus_allowed_list:\t2\n".into()),
            ("etc/os-release".into(), "NAME=x\nPRETTY_NAME=\"Some Linux\"\n".into()),
            ("sys/devices/system/cpu/online".into(), "0-3".into()),
            ("sys/devices/system/node/online".into(), "0-1".into()),
        ];
        for cpu in 0..4 {
            let own = cpu.to_string();
            let mut add = |name: &str, text: &str| {
                files.push((format!("sys/devices/system/cpu/cpu{cpu}/{name}"), text.into()))
            };
            add("topology/thread_siblings_list", &own);
            add("cpufreq/cpuinfo_max_freq", if cpu < 2 { "1800000" } else { "2400000" });
            add("cpufreq/scaling_governor", "schedutil");
            for (index, cache) in [
                ["1", "Data", "64K", &own],
                ["1", "Instruction", "32K", &own],
                ["2", "Unified", "2048K", "0-3"],
            ]
            .iter()
            .enumerate()
            {
                for (name, text) in ["level", "type", "size", "shared_cpu_list"].iter().zip(cache) {
                    add(&format!("cache/index{index}/{name}"), text);
                }
            }
        }
        let machine = Machine::under(recorded(files).path());
        assert_eq!(machine.model.unwrap(), "Arm Cortex-A55 + Arm Cortex-A76 + Arm part 0xfff");
        assert_eq!(
            (machine.physical_cores, machine.allowed_cores, machine.numa_nodes),
            (4, 1, Some(2))
        );
        assert_eq!(machine.caches, [((1, 64 << 10), 4), ((2, 2 << 20), 1)].into());
        assert_eq!(
            (machine.megahertz, machine.governor.as_deref()),
            (Some(2400), Some("schedutil"))
        );
        assert_eq!(
            machine.core_kinds.iter().map(|kind| &kind.cpus[..]).collect::<Vec<_>>(),
            [[2, 3], [0, 1]]
        );
        assert!(machine.os.starts_with("Some Linux, "));
    }
}
