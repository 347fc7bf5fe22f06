//! The units of one class, and the weights of their terms. `docs/checkpoint-format.md` defines both.
//!
//! The first colour has the words α and β on its even and odd rows, and γ and δ on its even and odd
//! columns. Symmetries can swap δ with β, and on even boards with α and γ too. So each orbit gets a
//! *key*, and δ is taken to have the greatest key of those words.

use std::collections::HashMap;

use super::cover::{Coverer, Fan};
use crate::engine::colours::can_fit;
use crate::engine::parity::words::{Words, subsets};

pub struct Class {
    pub size: usize,
    /// The words of the even lines, and of the odd ones.
    pub even: Words,
    pub odd: Words,
    /// The first colour's queens on even rows, and on odd ones.
    pub queens: [usize; 2],
    /// One word for each key, in their order.
    deltas: Vec<u32>,
    /// By any word that can be δ.
    keys: Vec<u16>,
    /// For α, and for the complement of β, which the second colour streams.
    coverers: [Coverer; 2],
    /// On an odd board every α goes with every δ, so one cover serves them all.
    every_alpha: Option<Vec<Fan>>,
    /// The first unit of each δ, and then the number of units.
    starts: Vec<usize>,
    pub work: ClassWork,
}

/// What all the units of a class have together.
#[derive(Clone, Copy, Default)]
pub struct ClassWork {
    /// For each colour, its held row sets.
    pub held: [usize; 2],
    /// The α times the β.
    pub row_sets: usize,
}

/// An α fan, a fan of the complements of some β, some γ, and one δ.
#[derive(Clone)]
pub struct UnitWords {
    pub alphas: Fan,
    pub not_betas: Fan,
    pub gammas: Vec<u32>,
    pub delta: u32,
}

impl UnitWords {
    /// The words of the same terms after a half turn of the board. Every word keeps its orbit, and so
    /// every term its weight. But the lines slide the other way, each square has other diagonals, and
    /// the tips and the column sets come in another order.
    pub fn half_turned(&self, class: &Class) -> UnitWords {
        let Class { size, even, odd, .. } = *class;
        // Line x of a strip goes to line 2 × centre − x. That takes the last window to the first.
        let [row_centre, column_centre] =
            [even.width, odd.width].map(|windows| windows - 1 + size / 2);
        // So bit i goes to bit centre − i of an even word, and to bit centre − 1 − i of an odd one.
        let turned = |words: Words, last_bit: usize, word: u32| {
            words.rotated(words.reversed(word), (last_bit + 1) % words.width)
        };
        let mut fans = [
            self.alphas.image(|word| turned(even, row_centre, word)),
            self.not_betas.image(|word| turned(odd, row_centre - 1, word)),
        ];
        fans.iter_mut().for_each(|fan| fan.members.reverse());
        let [alphas, not_betas] = fans;
        let gammas = self.gammas.iter().map(|&word| turned(even, column_centre, word)).collect();
        UnitWords { alphas, not_betas, gammas, delta: turned(odd, column_centre - 1, self.delta) }
    }
}

/// The fans that one δ takes, and whether β is reversed.
struct Sweep {
    alphas: Vec<Fan>,
    not_betas: Vec<Fan>,
    is_reversed: bool,
}

/// The numbers of queens on odd rows of the classes that may have a solution.
pub fn classes(size: usize) -> impl Iterator<Item = usize> {
    let all = if size.is_multiple_of(2) { 2..size / 4 + 1 } else { 1..size / 2 - 1 };
    all.filter(move |odd_queens| {
        let first = 2 * odd_queens + size % 2;
        can_fit(size, first.max(size - first))
    })
}

/// On an even board, the weights are scaled by this so that a share of a tie is a whole number.
const THIRDS: usize = 3;
/// On an even board, the words of a solution can be named in so many ways: either colour's mirror
/// image may be the first, and either of that colour's quarters may be α and γ.
const NAMINGS: usize = 4;

/// The subtotals add up to the count times this. [`Class::weight`] derives it.
pub fn multiple(size: usize) -> u128 {
    let (even_lines, odd_lines) = (size.div_ceil(2), size / 2);
    // The rotations of α, of β and of δ.
    let rotations = even_lines * odd_lines * odd_lines;
    (if size.is_multiple_of(2) { rotations * THIRDS * NAMINGS } else { rotations }) as u128
}

impl Class {
    pub fn new(size: usize, odd_queens: usize) -> Class {
        let (even, odd) = (Words { width: size.div_ceil(2) }, Words { width: size / 2 });
        let queens = [odd_queens + size % 2, odd_queens];
        let coverers = [Coverer::new(even, queens[0]), Coverer::new(odd, odd.width - odd_queens)];
        let mut class = Class {
            size,
            even,
            odd,
            queens,
            deltas: Vec::new(),
            keys: Vec::new(),
            every_alpha: (size % 2 == 1).then(|| coverers[0].best_cover()),
            coverers,
            starts: vec![0],
            work: ClassWork::default(),
        };
        class.give_keys();
        class.number_units();
        class
    }

    pub fn is_even(&self) -> bool {
        self.size.is_multiple_of(2)
    }

    /// Whether the colours have as many queens, so that they can be swapped.
    fn has_equal_colours(&self) -> bool {
        4 * self.queens[1] == self.size
    }

    /// The name of all the words that have one key.
    fn name(&self, word: u32) -> u32 {
        let swapped = if self.has_equal_colours() { self.odd.complement(word) } else { word };
        self.odd.orbit(word).min(self.odd.orbit(swapped))
    }

    /// Keys follow a cover, so that the words up to any key fill few fans.
    fn give_keys(&mut self) {
        let mut by_name = HashMap::new();
        for member in self.coverers[1].cover(|_| true).into_iter().flat_map(|fan| fan.members) {
            let delta = self.odd.complement(member);
            by_name.entry(self.name(delta)).or_insert_with(|| {
                self.deltas.push(delta);
                self.deltas.len() as u16 - 1
            });
        }
        self.keys = vec![0; 1 << self.odd.width];
        for word in subsets(self.odd.width, self.queens[1]) {
            self.keys[word as usize] = by_name[&self.name(word)];
        }
    }

    fn key(&self, word: u32) -> usize {
        self.keys[word as usize].into()
    }

    /// Whether a word of the even lines goes with the δ of some key.
    fn goes_with(&self, word: u32, key: usize) -> bool {
        !self.is_even() || self.key(word) <= key
    }

    /// Reversing β gives new terms only if both words are chiral. That sweep must have the same words
    /// as the first, and not just their orbits, or it could repeat the first.
    fn sweeps(&self, key: usize) -> [Sweep; 2] {
        let alphas = match &self.every_alpha {
            Some(fans) => fans.clone(),
            None => self.coverers[0].cover(|alpha| self.goes_with(alpha, key)),
        };
        let not_betas = self.coverers[1].cover(|word| self.key(self.odd.complement(word)) <= key);
        let reversed = Sweep {
            alphas: chiral_members(&alphas, self.even),
            not_betas: chiral_members(&not_betas, self.odd),
            is_reversed: true,
        };
        [Sweep { alphas, not_betas, is_reversed: false }, reversed]
    }

    fn number_units(&mut self) {
        let turns = self.odd.width;
        for key in 0..self.deltas.len() {
            let mut units = self.units();
            for Sweep { alphas, not_betas, .. } in self.sweeps(key) {
                let members =
                    |fans: &[Fan]| fans.iter().map(|fan| fan.members.len()).sum::<usize>();
                units += alphas.len() * not_betas.len() * turns;
                self.work.held[0] += alphas.len() * members(&not_betas) * turns;
                self.work.held[1] += members(&alphas) * not_betas.len() * turns;
                self.work.row_sets += members(&alphas) * members(&not_betas) * turns;
            }
            self.starts.push(units);
        }
    }

    pub fn units(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    pub fn terms(&self, unit: usize) -> UnitWords {
        let key = self.starts.partition_point(|&start| start <= unit) - 1;
        let place = unit - self.starts[key];
        let (pair, turn) = (place / self.odd.width, place % self.odd.width);
        let [first, second] = self.sweeps(key);
        let (sweep, pair) = match pair.checked_sub(first.alphas.len() * first.not_betas.len()) {
            None => (first, pair),
            Some(later) => (second, later),
        };
        let not_betas = &sweep.not_betas[pair % sweep.not_betas.len()];
        UnitWords {
            alphas: sweep.alphas[pair / sweep.not_betas.len()].clone(),
            not_betas: not_betas.image(|word| {
                let word = if sweep.is_reversed { self.odd.reversed(word) } else { word };
                self.odd.rotated(word, turn)
            }),
            gammas: subsets(self.even.width, self.queens[0])
                .filter(|&gamma| self.goes_with(gamma, key))
                .collect(),
            delta: self.deltas[key],
        }
    }

    /// Whether a word of the even lines has δ's key. A weight depends on nothing else about γ.
    pub fn is_tied(&self, word: u32, delta: u32) -> bool {
        self.is_even() && self.key(word) == self.key(delta)
    }

    /// How often a subtotal counts a term, in each window.
    ///
    /// The whole sum has every four words. The units have only some, and each factor here makes up
    /// for one kind that they leave out, or that they repeat.
    pub fn weight(&self, alpha: u32, beta: u32, is_gamma_tied: bool, delta: u32) -> u128 {
        let Class { even, odd, .. } = *self;
        let twice_if = |condition: bool| 1 + usize::from(condition);

        // The windows and the turns rotate α, β and δ through their whole widths, so they meet each
        // rotation width / period times. Times the period, that is the width for every word alike.
        // The three widths are in the `multiple`. γ needs nothing, since the units have every γ.
        let rotations = even.period(alpha) * odd.period(beta) * odd.period(delta);

        // The units have one word of each orbit. Turning the board upside down reverses α and β
        // together, which gives other terms of the same sum unless both are their own reversals.
        // Reversing β alone is no symmetry, so the reversed `Sweep` counts that. A mirror reverses δ.
        let reversals =
            twice_if(even.is_chiral(alpha) || odd.is_chiral(beta)) * twice_if(odd.is_chiral(delta));

        // If the colours have as many queens, a δ also stands for its complement, with the colours
        // swapped. If not, the class also stands for its mirror image, which has them swapped.
        let is_swap_new = match self.has_equal_colours() {
            true => odd.orbit(delta) != odd.orbit(odd.complement(delta)),
            false => self.is_even(),
        };
        let colours = twice_if(is_swap_new);

        // Symmetries move any of the four words to δ's place, or on an odd board only β. The units
        // keep the terms in which δ has the greatest key, so each stands for 4 terms, or for 2. But
        // if other words have that key too, as many of those are kept as there are such words, and
        // they share the weight. A third of 4 is no whole number, hence the `THIRDS`.
        let places = if self.is_even() { 4 * THIRDS } else { 2 };
        let ties = [self.is_tied(alpha, delta), self.key(beta) == self.key(delta), is_gamma_tied];
        let with_the_greatest_key = 1 + ties.into_iter().filter(|&is_tied| is_tied).count();

        (rotations * reversals * colours * (places / with_the_greatest_key)) as u128
    }
}

fn chiral_members(fans: &[Fan], words: Words) -> Vec<Fan> {
    let kept = fans.iter().map(|fan| fan.keeping(|word| words.is_chiral(word)));
    kept.filter(|fan| !fan.members.is_empty()).collect()
}
