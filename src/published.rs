//! Published counts, to compare results with. No answer ever comes from here.
//!
//! The values are from the On-Line Encyclopedia of Integer Sequences (oeis.org), whose entries
//! credit the people who computed them. Q(27) is by Thomas Preußer and Matthias Engelhardt, 2016.
//! Q(28) is given alike by peterallenwebb/pnqueens and SergeyChere/colorsplit-nqueens, 2026, and
//! its unique count follows by Burnside's lemma.

use crate::{Error, Result, Subset};

/// A000170, from N = 0.
const ALL: &[u64] = &[
    1,
    1,
    0,
    0,
    2,
    10,
    4,
    40,
    92,
    352,
    724,
    2_680,
    14_200,
    73_712,
    365_596,
    2_279_184,
    14_772_512,
    95_815_104,
    666_090_624,
    4_968_057_848,
    39_029_188_884,
    314_666_222_712,
    2_691_008_701_644,
    24_233_937_684_440,
    227_514_171_973_736,
    2_207_893_435_808_352,
    22_317_699_616_364_044,
    234_907_967_154_122_528,
    2_564_269_152_506_723_832,
];
/// A002562, from N = 1.
const UNIQUE: &[u64] = &[
    1,
    0,
    0,
    1,
    2,
    1,
    6,
    12,
    46,
    92,
    341,
    1_787,
    9_233,
    45_752,
    285_053,
    1_846_955,
    11_977_939,
    83_263_591,
    621_012_754,
    4_878_666_808,
    39_333_324_973,
    336_376_244_042,
    3_029_242_658_210,
    28_439_272_956_934,
    275_986_683_743_434,
    2_789_712_466_510_289,
    29_363_495_934_315_694,
    320_533_644_219_711_383,
];
/// A032522, from N = 1.
const HALF_TURN: &[u64] = &[
    1,
    0,
    0,
    2,
    2,
    4,
    8,
    4,
    16,
    12,
    48,
    80,
    136,
    420,
    1_240,
    3_000,
    8_152,
    18_104,
    44_184,
    144_620,
    375_664,
    1_250_692,
    3_581_240,
    11_675_080,
    34_132_592,
    115_718_268,
    320_403_024,
    1_250_901_440,
    3_600_075_088,
    14_589_438_024,
    43_266_334_696,
    181_254_386_312,
];
/// A033148, from N = 0.
const QUARTER_TURN: &[u64] = &[
    1, 1, 0, 0, 2, 2, 0, 0, 0, 0, 0, 0, 8, 8, 0, 0, 64, 128, 0, 0, 480, 704, 0, 0, 3_328, 3_264, 0,
    0, 32_896, 43_776, 0, 0, 406_784,
];

/// The published count of a plain board, if there is one. A value that rests on one unconfirmed run
/// is not taken as published.
///
/// ```
/// use queens::{Subset, published};
///
/// assert_eq!(published(Subset::Unique, 8), Some(12));
/// assert_eq!(published(Subset::All, 32), None);
/// ```
pub fn published(subset: Subset, size: usize) -> Option<u128> {
    let (values, first) = match subset {
        Subset::All => (ALL, 0),
        Subset::Unique => (UNIQUE, 1),
        Subset::HalfTurn => (HALF_TURN, 1),
        Subset::QuarterTurn => (QUARTER_TURN, 0),
    };
    values.get(size.checked_sub(first)?).map(|&value| value.into())
}

/// Checks a plain board's count against the published symmetric counts. By Burnside's lemma, it and
/// they add up to 8 times the number of classes.
pub(crate) fn check_symmetry(size: usize, total: u128) -> Result<()> {
    let symmetric = published(Subset::HalfTurn, size).zip(published(Subset::QuarterTurn, size));
    let Some((half, quarter)) = symmetric.filter(|_| size >= 2) else { return Ok(()) };
    let wanted = (8 - (half + 2 * quarter) % 8) % 8;
    if total % 8 == wanted {
        return Ok(());
    }
    Err(Error::Inconsistent(format!(
        "N = {size} came to {total}, but by the published symmetric counts it must be {wanted} \
         modulo 8; some unit was miscounted"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_obey_burnsides_lemma() {
        for n in 2..ALL.len() {
            assert_eq!(
                8 * UNIQUE[n - 1],
                ALL[n] + HALF_TURN[n - 1] + 2 * QUARTER_TURN[n],
                "N = {n}"
            );
        }
    }
}
