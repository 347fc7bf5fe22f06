//! The lines of a checkpoint: a header, then entries. Each ends in a CRC-32.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use super::provenance::{Run, field};
use crate::board::Orientation;
use crate::engine::Partition;
use crate::names::name_of;
use crate::run::plan::Plan;
use crate::run::shard::Shard;
use crate::{Counter, Engine, Error, Puzzle, Result, Square, Subset};

pub(super) const MAGIC: &str = "queens-checkpoint ";
/// The version of the lines' layout.
pub(super) const FORMAT: u64 = 3;
/// Far above any count, and low enough that no number of subtotals overflows their sum.
const SUBTOTAL_LIMIT: u128 = 1 << 96;

pub(super) const SUBSETS: &[(Subset, &str)] = &[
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
    /// It closes each batch of entries.
    Time(Clocks),
    /// The run that counted the units from here on. A salvage may have lost it.
    Run(Option<Box<Run>>),
}

/// The times at the end of a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Clocks {
    /// The wall time of all runs so far.
    pub elapsed: Duration,
    /// Formats 1 and 2 lack these.
    pub of_run: Option<RunClocks>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RunClocks {
    /// The CPU time of the latest run.
    pub core: Duration,
    /// How long ago its date was. This goes on while the machine sleeps.
    pub age: Duration,
}

impl Clocks {
    fn fields(self) -> String {
        let of_run = self.of_run.into_iter().flat_map(|own| [own.core, own.age]);
        let times = [self.elapsed].into_iter().chain(of_run);
        times.map(|time| time.as_millis().to_string()).collect::<Vec<_>>().join(" ")
    }

    fn parse(fields: &str) -> Option<Clocks> {
        let times = fields.split(' ').map(|millis| millis.parse().ok().map(Duration::from_millis));
        match times.collect::<Option<Vec<_>>>()?[..] {
            [elapsed] => Some(Clocks { elapsed, of_run: None }),
            [elapsed, core, age] => Some(Clocks { elapsed, of_run: Some(RunClocks { core, age }) }),
            _ => None,
        }
    }
}

fn list_of(squares: &[Square]) -> String {
    squares.iter().map(Square::to_string).collect::<Vec<_>>().join(";")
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
    /// That of a new file, with the usual units unless `counter` asks for others.
    pub fn new(counter: &Counter, puzzle: &Puzzle, shard: Shard) -> Result<(Header, Plan)> {
        let counter = counter.for_checkpoints();
        // One machine's lack of memory must not choose for all the shards.
        let plan = if shard == Shard::WHOLE {
            Plan::that_fits(&counter, puzzle)?
        } else {
            Plan::new(&counter, puzzle)?
        };
        let Plan { engine, partition, orientation, units, .. } = plan;
        let (puzzle, subset) = (puzzle.clone(), counter.subset);
        Ok((
            Header { format: FORMAT, puzzle, subset, engine, partition, orientation, units, shard },
            plan,
        ))
    }

    /// Whether the header of any release says that it is of this count, in this many shards if a
    /// number is given.
    pub fn is_of_run(line: &[u8], puzzle: &Puzzle, subset: Subset, shards: Option<usize>) -> bool {
        let line = String::from_utf8_lossy(line);
        let has = |name: &str, value: &str| field(&line, name) == Some(value);
        let has_shards = |shards| {
            field(&line, "shard").is_some_and(|shard| shard.ends_with(&format!("/{shards}")))
        };
        line.starts_with(MAGIC)
            && has("n", &puzzle.size().to_string())
            && has("count", name_of(SUBSETS, subset))
            && has("queens", &list_of(puzzle.queens()))
            && has("blocked", &list_of(puzzle.blocked()))
            && shards.is_none_or(has_shards)
    }

    fn body(&self) -> String {
        let Header { format, puzzle, subset, engine, partition, orientation, units, shard } = self;
        let subset = name_of(SUBSETS, *subset);
        let mut body =
            format!("{MAGIC}{format} n={} count={subset} engine={engine}", puzzle.size());
        _ = write!(body, " partition={partition}");
        body.extend(
            orientation.map(|orientation| format!(" orientation={}", orientation.number())),
        );
        _ = write!(body, " units={units} shard={shard}");
        _ = write!(
            body,
            " queens={} blocked={}",
            list_of(puzzle.queens()),
            list_of(puzzle.blocked())
        );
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
        let field = |name: &str| field(body, name);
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

    /// The same counter, with all that decides the units as this file has it.
    pub fn fixing(&self, counter: &Counter) -> Counter {
        let mut counter = counter
            .for_checkpoints()
            .engine(self.engine)
            .partition(self.partition.number())
            .subset(self.subset);
        counter.settings.orientation = self.orientation;
        counter
    }

    /// The units that the file's numbers stand for, set up as `counter` asks.
    pub fn plan(&self, counter: &Counter, path: &Path) -> Result<Plan> {
        let plan = Plan::new(&self.fixing(counter), &self.puzzle).map_err(|error| match error {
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
            Entry::Time(clocks) => format!("t {}", clocks.fields()),
            Entry::Run(Some(run)) => format!("r {}", run.fields()),
            Entry::Run(None) => "r lost".into(),
        })
    }

    pub fn parse(line: &[u8], seal: Seal) -> Option<Entry> {
        match seal.open(line)?.split_once(' ')? {
            ("t", fields) => Clocks::parse(fields).map(Entry::Time),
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
