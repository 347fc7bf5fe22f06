//! The knobs that tests and benchmarks turn.

use crate::engine::Costs;

/// The constants that shape the work. None of them changes a count.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The name of a kernel to use wherever it can be, rather than the one that the sample favours.
    pub kernel: Option<&'static str>,
    /// Whether to flip the panels that can be, rather than where the model favours it.
    pub flip: Option<bool>,
    /// The most cells in a held list, where that is fewer than its kernel would like.
    pub list_cells: usize,
    /// The most placements in a batch, where that is fewer than its kernel would like. Fans take
    /// no more held placements at once.
    pub batch: usize,
    /// Table entries from this on are recounted by the plain method, or kept apart by fans. Only tests lower it.
    pub ceiling: u16,
    /// Whether to count each unit by its other route.
    pub is_second_pass: bool,
    /// The constants of the models.
    pub costs: Costs,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            kernel: None,
            flip: None,
            list_cells: usize::MAX,
            batch: 1 << 22,
            ceiling: u16::MAX,
            is_second_pass: false,
            costs: Costs::FITTED,
        }
    }
}
