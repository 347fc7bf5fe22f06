//! One colour of a unit: the fills that it takes, and where their counts go in its table.

use super::cover::Fan;
use super::fill::{Columns, Fill, Place, Tip, Tree, Turns};
use super::sets::Sets;
use super::strip::{Strip, Windows};
use crate::board::low_bits;
use crate::engine::parity::quarter::MAX_SIDE;
use crate::engine::parity::words::{binomial, lines_of};
use crate::simd::EIGHT;

/// The most lines that the columns slide by within a fill. More would take more memory, and is rare.
const LONGEST_CUT: Place = 8;

/// The most row cuts that share a fill. Each has a table of its own, and more gain nothing.
const MOST_BRANCHES: usize = 4;

/// The most slots of a table, which are the sets of the widest quarter in the longest cut.
const MOST_SLOTS: usize = binomial(MAX_SIDE, MAX_SIDE / 2)
    + LONGEST_CUT as usize / 2 * binomial(MAX_SIDE - 1, MAX_SIDE / 2);

const _: () = assert!(MOST_SLOTS <= 1 << u16::BITS, "a column cut's slots must fit 16 bits");

/// A held row set and the fan, in some neighbouring cuts of the rows that have the held rows in the same
/// places. That is a fill for each cut of the columns, with a branch for each of those cuts.
pub struct RowCuts {
    held: Vec<Place>,
    tree: Tree,
    /// A member of the fan has several in a branch, if one of its rows changes ends within that cut.
    tips: Vec<Vec<Tip>>,
    /// Where their counts start in a row of the table.
    pub first_entry: usize,
}

/// The held columns and the streamed column sets, in one cut of the columns.
pub struct ColumnCut {
    held: Vec<Place>,
    pub columns: Columns,
    turns: Turns,
}

/// The streamed columns are always the even ones.
pub struct Colour {
    strip: Strip,
    /// As a set of all the lines.
    pub held_columns: u32,
    /// The words of the streamed columns.
    column_words: Vec<u32>,
    pub row_cuts: Vec<RowCuts>,
    /// The length of a row of the table, which is for one column set. Counts are written in eights, so
    /// it ends with some spare entries.
    pub entries: usize,
    /// For each held row set, each member of the fan and each row window: its entry in such a row.
    entry_of: Vec<Vec<Vec<u16>>>,
}

/// The words of one colour of a unit.
pub struct ColourWords {
    /// The parity of the fan's rows. The held rows have the other.
    pub parity: usize,
    pub fan: Fan,
    pub held_rows: Vec<u32>,
    pub held_columns: u32,
    pub streamed_columns: Vec<u32>,
}

impl Colour {
    /// It takes these row windows, or else all.
    pub fn new(strip: Strip, words: ColourWords, windows: Option<&Windows>) -> Colour {
        let ColourWords { parity, fan, held_rows, held_columns, streamed_columns } = words;
        let held_columns = lines_of(held_columns, 1);
        let mut colour = Colour {
            strip,
            held_columns,
            column_words: streamed_columns,
            row_cuts: Vec::new(),
            entries: 0,
            entry_of: Vec::new(),
        };
        let stem = lines_of(fan.stem, parity);
        let tips: Vec<u32> =
            fan.members.iter().map(|member| lines_of(member ^ fan.stem, parity)).collect();
        for held in held_rows.into_iter().map(|word| lines_of(word, 1 - parity)) {
            colour.entry_of.push(vec![vec![0; strip.row_windows()]; tips.len()]);
            // On an even board the windows come round again, so no cut need be split.
            let first = if strip.size.is_multiple_of(2) { strip.first_cut(held) } else { 0 };
            let windows = windows.cloned().unwrap_or(first..first + strip.row_windows());
            for of_held in strip.cuts(held, windows, Place::MAX) {
                let cuts = strip.cuts(stem, of_held, Place::MAX);
                let fills = cuts.len().div_ceil(MOST_BRANCHES);
                for cuts in cuts.chunks(cuts.len().div_ceil(fills)) {
                    colour.add_row_cuts(held, stem, &tips, cuts);
                }
            }
        }
        colour.entries += EIGHT - 1;
        colour
    }

    fn add_row_cuts(&mut self, held: u32, stem: u32, members: &[u32], cuts: &[Windows]) {
        let all = cuts[0].start..cuts[cuts.len() - 1].end;
        let strip = self.strip;
        let stems: Vec<_> =
            cuts.iter().map(|cut| strip.central_first(stem, cut.start, &all)).collect();
        let first_entry = self.entries;
        let tips = cuts.iter().map(|cut| self.add_tips(members, cut)).collect();
        let held = strip.central_first(held, all.start, &all);
        self.row_cuts.push(RowCuts { held, tree: Tree::new(&stems), tips, first_entry });
    }

    /// The tips of the fan's members in one cut. Each gets the next entry.
    fn add_tips(&mut self, members: &[u32], cut: &Windows) -> Vec<Tip> {
        let strip = self.strip;
        let entry_of = self.entry_of.last_mut().expect("the held row set was just added");
        let mut tips: Vec<Tip> = Vec::new();
        for (&member, entry_of) in members.iter().zip(entry_of) {
            for window in cut.clone() {
                let mut rows = strip.places(member, window);
                let tip = [rows.next(), rows.next()].map(|row| row.expect("a tip has two rows"));
                if tips.last() != Some(&tip) {
                    tips.push(tip);
                }
                let entry = u16::try_from(self.entries + tips.len() - 1).expect("fans are small");
                entry_of[window % strip.row_windows()] = entry;
            }
        }
        self.entries += tips.len();
        tips
    }

    pub fn entry(&self, held: usize, member: usize, window: usize) -> u16 {
        self.entry_of[held][member][window % self.strip.row_windows()]
    }

    pub fn column_cuts(&self, windows: Windows) -> Vec<Windows> {
        self.strip.cuts(self.held_columns, windows, LONGEST_CUT)
    }

    /// A word of streamed columns in one window, as a set of the positions from column `first` on.
    fn positions(&self, word: u32, first: Place, window: usize) -> u32 {
        let width = self.strip.size.div_ceil(2);
        // Even columns are numbered by halves here.
        let start = (self.strip.start(window) as usize).div_ceil(2);
        let twice = u64::from(word) << width | u64::from(word);
        ((twice >> (start % width)) as u32 & low_bits(width)) << (start - first as usize / 2)
    }

    fn columns(&self, cut: &Windows) -> Columns {
        let (strip, start) = (self.strip, self.strip.start(cut.start));
        let first = start + start % 2;
        let last = strip.start(cut.end - 1) + strip.size as Place - 1;
        let size = self.column_words[0].count_ones() as usize;
        let sets = Sets::new(strip.size.div_ceil(2), (last - first) as usize / 2 + 1, size);
        let in_window =
            |window| self.column_words.iter().map(move |&word| self.positions(word, first, window));
        Columns::new(first, sets, cut.clone().flat_map(in_window))
    }

    /// The most rows that its table has, in any cut of these column windows.
    pub fn most_slots(&self, windows: Windows) -> usize {
        self.column_cuts(windows).iter().map(|cut| self.columns(cut).wanted).fold(0, usize::max)
    }

    /// The row of a cut's table for one of the column words, in one of its windows.
    pub fn slot(&self, columns: &Columns, word: usize, window: usize) -> usize {
        let set = self.positions(self.column_words[word], columns.at(0), window);
        columns.slot(set).expect("every word is wanted in every window").into()
    }

    pub fn column_cut(&self, windows: &Windows) -> ColumnCut {
        let columns = self.columns(windows);
        ColumnCut {
            held: self.strip.places(self.held_columns, windows.start).collect(),
            turns: Turns::new(&columns),
            columns,
        }
    }
}

impl RowCuts {
    pub fn with<'a>(&'a self, cut: &'a ColumnCut) -> Fill<'a> {
        Fill {
            held_rows: &self.held,
            held_columns: &cut.held,
            tree: &self.tree,
            tips: &self.tips,
            columns: &cut.columns,
            turns: &cut.turns,
        }
    }
}
