//! Which of a colour's two quarters is held in lists, and which is streamed past them.
//!
//! Partition 1 is defined with the quarters on even rows held. Holding the others instead sums the
//! same terms, and can make for longer lists, or for the smaller cells to be held. All that
//! differs is the order of some pairs, so other code asks [`Flip::order`] and nothing more.

/// Whether the held and the streamed quarters have changed places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flip {
    AsDefined,
    Flipped,
}

impl Flip {
    /// Takes a pair as the partition defines it to the order in which it is counted, or back.
    pub fn order<T>(self, [first, second]: [T; 2]) -> [T; 2] {
        match self {
            Flip::AsDefined => [first, second],
            Flip::Flipped => [second, first],
        }
    }
}
