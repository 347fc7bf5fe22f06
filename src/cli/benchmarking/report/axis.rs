//! An axis of a plot, with round ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::Ranged;

use crate::cli::shared::format;

#[derive(Clone, Copy)]
pub enum Scale {
    /// From 0, with ticks that are at least so far apart.
    Linear(f64),
    /// Logarithmic, with a tick at each power of two.
    Doublings,
    /// Logarithmic, with ticks at 1, 2, 5, 10 and so on.
    Decades,
}

pub struct Axis {
    pub range: Range<f64>,
    scale: Scale,
}

/// More ticks than this would crowd each other.
const MOST_TICKS: usize = 13;

impl Axis {
    pub fn over(values: impl Iterator<Item = f64> + Clone, scale: Scale) -> Axis {
        let (least, most) = (values.clone().fold(f64::MAX, f64::min), values.fold(0.0, f64::max));
        let range = match scale {
            Scale::Linear(_) => 0.0..most * 1.06,
            Scale::Doublings => least / 1.2..most * 1.2,
            // That always holds two ticks.
            Scale::Decades => least / 2.25..most * 2.25,
        };
        Axis { range, scale }
    }

    fn is_logarithmic(&self) -> bool {
        !matches!(self.scale, Scale::Linear(_))
    }

    pub fn title(&self, measure: &str) -> String {
        format!("{measure}{}", if self.is_logarithmic() { ", log scale" } else { "" })
    }

    /// These multiples of each power of a base, as far as they are in the range.
    fn multiples(&self, digits: &[f64], base: f64) -> Vec<f64> {
        let [first, last] =
            [self.range.start, self.range.end].map(|end| end.log(base).floor() as i32);
        let of_power = |power| digits.iter().map(move |digit| digit * base.powi(power));
        (first..=last).flat_map(of_power).filter(|tick| self.range.contains(tick)).collect()
    }

    fn ticks(&self) -> Vec<f64> {
        match self.scale {
            Scale::Linear(least_step) => {
                let end = self.range.end;
                let power = 10f64.powf((end / 10.0).log10().floor());
                let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
                let step = steps.find(|step| end / step <= 10.0).unwrap_or(10.0 * power);
                let step = step.max(least_step);
                (0..=(end / step) as u32).map(|steps| f64::from(steps) * step).collect()
            }
            Scale::Doublings => self.multiples(&[1.0], 2.0),
            Scale::Decades => match self.multiples(&[1.0, 2.0, 5.0], 10.0) {
                ticks if ticks.len() <= MOST_TICKS => ticks,
                _ => self.multiples(&[1.0], 10.0),
            },
        }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let place = |value: f64| if self.is_logarithmic() { value.log2() } else { value };
        let share = (place(*value) - place(self.range.start))
            / (place(self.range.end) - place(self.range.start));
        first + (share * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format(value: &f64) -> String {
        if *value >= 1000.0 {
            format::grouped(value.round() as u128)
        } else {
            (*value as f32).to_string()
        }
    }
}

#[test]
fn scores_get_round_ticks_on_a_logarithmic_axis() {
    let ticks = |least, most| Axis::over([least, most].into_iter(), Scale::Decades).ticks();
    assert_eq!(ticks(2500.0, 9000.0), [2000.0, 5000.0, 10_000.0, 20_000.0]);
    assert_eq!(ticks(10.0, 1e6), [1e1, 1e2, 1e3, 1e4, 1e5, 1e6]);
}
