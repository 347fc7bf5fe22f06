//! Sliding. The even lines of a board repeat one word along a strip, and the odd lines another. Each
//! *window* of N lines on the strip makes a term of those words.
//!
//! A colour's count depends only on the distances between its lines. So windows that have some lines
//! in the same places can share the work on those. A run of such windows is a *cut*.

use std::ops::Range;

use super::fill::Place;
use crate::board::bits;
use crate::engine::parity::words::Words;

/// The numbers of some consecutive windows.
pub type Windows = Range<usize>;

#[derive(Clone, Copy)]
pub struct Strip {
    pub size: usize,
}

impl Strip {
    /// A window of an odd board starts on an even line, so that it has more of those.
    pub fn start(self, window: usize) -> Place {
        (window << (self.size % 2)) as Place
    }

    /// The distance at which a line comes again.
    fn period(self, line: Place) -> Place {
        (2 * ((self.size + 1 - line as usize % 2) / 2)) as Place
    }

    /// The rows have a window for each rotation of α.
    pub fn row_windows(self) -> usize {
        if self.size.is_multiple_of(2) { self.size } else { self.size.div_ceil(2) }
    }

    /// The columns have one for each rotation of δ.
    pub fn column_windows(self) -> usize {
        if self.size.is_multiple_of(2) { self.size } else { self.size / 2 }
    }

    /// The first window that has one of these lines at its far end. A cut of theirs starts there.
    pub fn first_cut(self, fixed: u32) -> usize {
        (fixed.trailing_zeros() as usize + 1) >> (self.size % 2)
    }

    /// Where some lines are in a window.
    pub fn places(self, lines: u32, window: usize) -> impl Iterator<Item = Place> {
        let start = self.start(window);
        bits(lines)
            .map(move |line| start + (line as Place - start).rem_euclid(self.period(line as Place)))
    }

    /// The same, as a set of the window's own lines.
    pub fn in_window(self, lines: u32, window: usize) -> u32 {
        self.places(lines, window).map(|place| 1 << (place - self.start(window))).sum()
    }

    /// The column window in which these odd lines are the mirror image of those in window 0.
    fn mirror_window(self, lines: u32) -> Option<usize> {
        let mirrored = Words { width: self.size }.reversed(self.in_window(lines, 0));
        (0..self.column_windows()).find(|&window| self.in_window(lines, window) == mirrored)
    }

    /// Where some lines are in a window, with those nearest the centre of a cut first. Those are
    /// attacked most, so they keep the lists short.
    pub fn central_first(self, lines: u32, window: usize, cut: &Windows) -> Vec<Place> {
        let twice_the_centre =
            self.start(cut.start) + self.start(cut.end - 1) + self.size as Place - 1;
        let mut places: Vec<Place> = self.places(lines, window).collect();
        places.sort_by_key(|place| (2 * place - twice_the_centre).abs());
        places
    }

    /// The cuts among some windows for these fixed lines. None slides by more than `longest` lines.
    pub fn cuts(self, fixed: u32, windows: Windows, longest: Place) -> Vec<Windows> {
        let is_fixed = |line: Place| fixed >> (line % self.period(line)) & 1 == 1;
        let mut cuts: Vec<Windows> = Vec::new();
        for window in windows {
            // The lines that a window has passed are now at its other end.
            let goes_on = |cut: &Windows| {
                let mut passed = self.start(cut.start)..self.start(window);
                passed.len() <= longest as usize && !passed.any(is_fixed)
            };
            match cuts.last_mut() {
                Some(cut) if goes_on(cut) => cut.end += 1,
                _ => cuts.push(window..window + 1),
            }
        }
        cuts
    }
}

/// The column windows that are counted.
#[derive(Clone)]
pub struct ColumnWindows {
    pub range: Windows,
    /// Where δ is not chiral, window w is the mirror image of this one less w, and has the same sum.
    /// So the range has only one of each such pair.
    mirror: Option<usize>,
}

impl ColumnWindows {
    /// Each stands for itself alone.
    pub fn just(range: Windows) -> ColumnWindows {
        ColumnWindows { range, mirror: None }
    }

    /// Those that stand for all. They start at a cut of these held columns, if they go right round.
    pub fn all(strip: Strip, held_columns: u32) -> ColumnWindows {
        let mirror = strip.mirror_window(held_columns);
        let first = strip.first_cut(held_columns);
        let range = match mirror {
            Some(mirror) => mirror.div_ceil(2)..(mirror + strip.column_windows()) / 2 + 1,
            None => first..first + strip.column_windows(),
        };
        ColumnWindows { range, mirror }
    }

    /// The number of windows that one stands for.
    pub fn weight(&self, strip: Strip, window: usize) -> u64 {
        match self.mirror {
            Some(mirror) if !(2 * window - mirror).is_multiple_of(strip.column_windows()) => 2,
            _ => 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_ends_where_a_fixed_line_changes_ends_or_where_it_has_slid_far_enough() {
        let strip = Strip { size: 12 };
        let fixed = 1 << 1 | 1 << 9;
        assert_eq!(strip.cuts(fixed, 0..12, 100), [0..2, 2..10, 10..12]);
        assert_eq!(strip.cuts(fixed, 0..12, 4), [0..2, 2..7, 7..10, 10..12]);
    }
}
