//! Finds a few fans that hold one word of each wanted orbit. Units are made of these fans, so the
//! choice can never change: `docs/checkpoint-format.md` defines it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::engine::parity::words::{Words, subsets};

/// Larger fans would gain little, and this keeps a unit under about ten minutes at N = 30.
const MOST_MEMBERS: usize = 28;

/// A stem, and some words that each have two more bits.
#[derive(Clone, Debug, PartialEq)]
pub struct Fan {
    pub stem: u32,
    pub members: Vec<u32>,
}

impl Fan {
    pub fn keeping(&self, is_kept: impl Fn(u32) -> bool) -> Fan {
        Fan {
            stem: self.stem,
            members: self.members.iter().copied().filter(|&member| is_kept(member)).collect(),
        }
    }

    pub fn image(&self, image: impl Fn(u32) -> u32) -> Fan {
        Fan { stem: image(self.stem), members: self.members.iter().copied().map(&image).collect() }
    }
}

/// Orbits are numbered in the order of their names.
struct PossibleStem {
    word: u32,
    /// The least word that it has of each orbit, in rising order, and that orbit.
    members: Vec<(u32, usize)>,
}

/// Covers the words that have some number of bits.
pub struct Coverer {
    /// Each that is the name of its orbit, in rising order.
    stems: Vec<PossibleStem>,
    names: Vec<u32>,
}

/// A stem's number, and the members that it would have. The greatest is the best.
type Candidate = (usize, Reverse<usize>);

impl PossibleStem {
    fn open_members(&self, is_open: &[bool]) -> impl Iterator<Item = (u32, usize)> {
        self.members.iter().copied().filter(|&(_, orbit)| is_open[orbit]).take(MOST_MEMBERS)
    }

    fn size(&self, is_open: &[bool]) -> usize {
        self.members.iter().filter(|&&(_, orbit)| is_open[orbit]).count().min(MOST_MEMBERS)
    }
}

impl Coverer {
    pub fn new(words: Words, ones: usize) -> Coverer {
        let names_of =
            |ones| subsets(words.width, ones).filter(move |&word| words.orbit(word) == word);
        let names: Vec<u32> = names_of(ones).collect();
        let stem = |word: u32| {
            let mut members: Vec<(u32, usize)> = Vec::new();
            for tip in subsets(words.width, 2).filter(|tip| tip & word == 0) {
                let name = words.orbit(word | tip);
                let orbit = names.partition_point(|&other| other < name);
                if members.iter().all(|&(_, other)| other != orbit) {
                    members.push((word | tip, orbit));
                }
            }
            PossibleStem { word, members }
        };
        Coverer { stems: names_of(ones - 2).map(stem).collect(), names }
    }

    /// Each fan is the largest that is left, and of those the one with the least stem.
    pub fn cover(&self, is_wanted: impl Fn(u32) -> bool) -> Vec<Fan> {
        self.finish(Vec::new(), self.names.iter().copied().map(is_wanted).collect())
    }

    /// Covers every orbit. It tries each stem as the first, and takes the first cover that has the
    /// fewest fans. That saves about a tenth of them, but is too slow to do for each δ.
    pub fn best_cover(&self) -> Vec<Fan> {
        let starting_with = |number: usize| {
            let mut is_open = vec![true; self.names.len()];
            let first = self.take(number, &mut is_open);
            self.finish(vec![first], is_open)
        };
        (0..self.stems.len()).map(starting_with).min_by_key(Vec::len).expect("there is a stem")
    }

    /// Adds fans until no orbit is open.
    fn finish(&self, mut fans: Vec<Fan>, mut is_open: Vec<bool>) -> Vec<Fan> {
        let unseen = |number: usize| (MOST_MEMBERS, Reverse(number));
        let mut largest: BinaryHeap<Candidate> = (0..self.stems.len()).map(unseen).collect();
        while is_open.contains(&true) {
            let mut best = largest.peek_mut().expect("there is a stem");
            let (last_seen, Reverse(number)) = *best;
            best.0 = self.stems[number].size(&is_open);
            // Fans only shrink, so one that is as large as it was last seen to be is the largest.
            if best.0 == last_seen {
                fans.push(self.take(number, &mut is_open));
            }
        }
        fans
    }

    fn take(&self, number: usize, is_open: &mut [bool]) -> Fan {
        let stem = &self.stems[number];
        let (members, orbits): (Vec<u32>, Vec<usize>) = stem.open_members(is_open).unzip();
        orbits.into_iter().for_each(|orbit| is_open[orbit] = false);
        Fan { stem: stem.word, members }
    }
}
