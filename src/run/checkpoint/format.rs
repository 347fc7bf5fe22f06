//! The lines of a checkpoint: a header, then entries. Each ends in a CRC-32.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use super::provenance::Run;
use crate::board::Orientation;
use crate::engine::Partition;
use crate::run::plan::Plan;
use crate::run::shard::Shard;
use crate::{Counter, Engine, Error, Puzzle, Result, Square, Subset};

pub(super) const MAGIC: &str = "queens-checkpoint ";
/// The version of the lines' layout.
pub(super) const FORMAT: u64 = 2;
/// Far above any count, and low enough that no number of subtotals overflows their sum.
const SUBTOTAL_LIMIT: u128 = 1 << 96;

const SUBSETS: [(Subset, &str); 4] = [
    (Subset::All, "all"),
    (Subset::Unique, "unique"),
    (Subset::HalfTurn, "half-turn"),
    (Subset::QuarterTurn, "quarter-turn"),
];

/// What a checkpoint is of.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Header {
    pub format: u64,
    pub puzzle: Puzzle,
    pub subset: Subset,
    pub engine: Engine,
    pub partition: Partition,
    /// Only partition 3 has one.
    pub orientation: Option<Orientation>,
    pub units: usize,
    pub shard: Shard,
}

/// Why a line is not a header that this release can use.
pub(super) enum BadHeader {
    Foreign,
    Newer(String),
    Damaged,
}

/// A line after the header.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Entry {
    /// A finished unit's number and subtotal.
    Unit(usize, u128),
    /// The time of all runs so far. It closes each batch of entries.
    Time(Duration),
    /// The run that counted the units from here on. A salvage may have lost it.
    Run(Option<Box<Run>>),
}

/// An entry's checksum goes on from its header's, so that no line is sound in another file.
#[derive(Clone, Copy)]
pub(super) struct Seal(u32);

impl Seal {
    const HEADER: Seal = Seal(0);

    fn of(self, body: &str) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.0);
        hasher.update(body.as_bytes());
        hasher.finalize()
    }

    fn line(self, body: &str) -> String {
        format!("{body} {:08x}\n", self.of(body))
    }

    /// The body of a sound line.
    fn open(self, line: &[u8]) -> Option<&str> {
        let (body, checksum) = str::from_utf8(line).ok()?.strip_suffix('\n')?.rsplit_once(' ')?;
        let is_plain = checksum.len() == 8
            && checksum.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        (is_plain && u32::from_str_radix(checksum, 16) == Ok(self.of(body))).then_some(body)
    }
}

impl Header {
    fn body(&self) -> String {
        let Header { format, puzzle, subset, engine, partition, orientation, units, shard } = self;
        let subset = SUBSETS.iter().find(|(each, _)| each == subset).map_or("", |(_, name)| name);
        let mut body =
            format!("{MAGIC}{format} n={} count={subset} engine={engine}", puzzle.size());
        _ = write!(body, " partition={partition}");
        body.extend(
            orientation.map(|orientation| format!(" orientation={}", orientation.number())),
        );
        _ = write!(body, " units={units} shard={shard}");
        for (name, squares) in [("queens", puzzle.queens()), ("blocked", puzzle.blocked())] {
            _ = write!(
                body,
                " {name}={}",
                squares.iter().map(Square::to_string).collect::<Vec<_>>().join(";")
            );
        }
        body
    }

    pub fn line(&self) -> String {
        Seal::HEADER.line(&self.body())
    }

    pub fn seal(&self) -> Seal {
        Seal(Seal::HEADER.of(&self.body()))
    }

    pub fn parse(line: &[u8]) -> Result<Header, BadHeader> {
        let Some(body) = Seal::HEADER.open(line).and_then(|body| body.strip_prefix(MAGIC)) else {
            let text = String::from_utf8_lossy(line);
            // A later format need not checksum its header as this one does.
            let version = text
                .strip_prefix(MAGIC)
                .and_then(|rest| rest.split_whitespace().next()?.parse::<u64>().ok());
            return Err(match version {
                Some(version) if version > FORMAT => BadHeader::Newer(format!("format {version}")),
                _ if text.starts_with(MAGIC) || text.contains(" partition=") => BadHeader::Damaged,
                _ => BadHeader::Foreign,
            });
        };
        let field = |name: &str| {
            body.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
        };
        for (name, value, known) in [
            ("format", body.split(' ').next(), FORMAT),
            ("partition", field("partition"), Partition::ALL.len() as u64),
        ] {
            if let Some(version) =
                value.and_then(|value| value.parse::<u64>().ok()).filter(|&version| version > known)
            {
                return Err(BadHeader::Newer(format!("{name} {version}")));
            }
        }
        let parsed = || {
            let mut puzzle = Puzzle::new(field("n")?.parse().ok()?).ok()?;
            for (name, add) in
                [("queens", Puzzle::with_queen as fn(_, _) -> _), ("blocked", Puzzle::with_block)]
            {
                for square in field(name)?.split_terminator(';') {
                    puzzle = add(puzzle, square.parse().ok()?).ok()?;
                }
            }
            Some(Header {
                format: body.split(' ').next()?.parse().ok().filter(|&format| format > 0)?,
                puzzle,
                subset: SUBSETS.iter().find(|(_, name)| field("count") == Some(name))?.0,
                engine: field("engine")?.parse().ok().filter(|&engine| engine != Engine::Auto)?,
                partition: Partition::from_number(field("partition")?.parse().ok()?).ok()?,
                orientation: field("orientation")
                    .and_then(|text| text.parse().ok())
                    .and_then(Orientation::from_number),
                units: field("units")?.parse().ok()?,
                shard: field("shard")?.parse().ok()?,
            })
        };
        parsed().filter(|header| header.line().as_bytes() == line).ok_or(BadHeader::Damaged)
    }

    /// Says how this differs from the count that is asked for, if it does.
    pub fn check_same_count(
        &self,
        puzzle: &Puzzle,
        subset: Subset,
        shard: Shard,
    ) -> Result<(), String> {
        let differs = if self.puzzle.size() != puzzle.size() {
            format!("is of N = {}, not {}", self.puzzle.size(), puzzle.size())
        } else if self.puzzle != *puzzle {
            "has other given or blocked squares".to_owned()
        } else if self.subset != subset {
            "differs in whether it counts all, unique or symmetric solutions".to_owned()
        } else if self.shard != shard {
            format!("is of shard {}, not {shard}", self.shard)
        } else {
            return Ok(());
        };
        Err(format!("this checkpoint {differs}; name another file"))
    }

    /// The units that the file's numbers stand for, set up as `counter` asks.
    pub fn plan(&self, counter: &Counter, path: &Path) -> Result<Plan> {
        let mut counter = counter
            .for_checkpoints()
            .engine(self.engine)
            .partition(self.partition.number())
            .subset(self.subset);
        counter.settings.orientation = self.orientation;
        let plan = Plan::new(&counter, &self.puzzle).map_err(|error| match error {
            Error::NoSuchPartition(_) => Error::WrongCheckpoint(path.to_owned(), error.to_string()),
            other => other,
        })?;
        if plan.units != self.units {
            let cause =
                format!("the header has {} units where this board has {}", self.units, plan.units);
            return Err(Error::WrongCheckpoint(path.to_owned(), cause));
        }
        Ok(plan)
    }
}

impl Entry {
    pub fn line(&self, seal: Seal) -> String {
        seal.line(&match self {
            Entry::Unit(unit, subtotal) => format!("u {unit} {subtotal}"),
            Entry::Time(elapsed) => format!("t {}", elapsed.as_millis()),
            Entry::Run(Some(run)) => format!("r {}", run.fields()),
            Entry::Run(None) => "r lost".into(),
        })
    }

    pub fn parse(line: &[u8], seal: Seal) -> Option<Entry> {
        match seal.open(line)?.split_once(' ')? {
            ("t", millis) => Some(Entry::Time(Duration::from_millis(millis.parse().ok()?))),
            ("r", "lost") => Some(Entry::Run(None)),
            ("r", fields) => Some(Entry::Run(Some(Run::parse(fields)?.into()))),
            ("u", numbers) => {
                let (unit, subtotal) = numbers.split_once(' ')?;
                Some(Entry::Unit(
                    unit.parse().ok()?,
                    subtotal.parse().ok().filter(|&subtotal| subtotal < SUBTOTAL_LIMIT)?,
                ))
            }
            _ => None,
        }
    }
}
