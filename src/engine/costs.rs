//! Every fitted cost constant. The models that use them never look at a clock, so every machine
//! makes the same choices.

/// Declares [`Costs`] with its fitted values, and a way to visit them by name.
macro_rules! costs {
    ($($(#[$doc:meta])+ $name:ident: $value:expr,)+) => {
        /// The constants choose kernels, shape jobs and weigh progress.
        /// Times are in nanoseconds on one Zen 5 core, unless a name says otherwise.
        ///
        /// `cargo bench --bench fit` fits them again, and prints the lines to paste here.
        ///
        /// They also give the time of `parity` that `auto` compares with the backtracker's. A new
        /// fit may so change the engine for a board on which the two are close. That is safe: a file
        /// that has started keeps its engine, and a new shard takes that of its siblings.
        #[derive(Clone, Copy, Debug)]
        pub struct Costs {
            $($(#[$doc])+ pub $name: f64,)+
        }

        impl Costs {
            /// The present fit.
            pub const FITTED: Costs = Costs { $($name: $value,)+ };

            /// Each constant and its name.
            pub fn each_mut(&mut self) -> Vec<(&'static str, &mut f64)> {
                vec![$((stringify!($name), &mut self.$name),)+]
            }
        }
    };
}

costs! {
    /// The backtracker's time for one node of its census.
    backtrack_node: 2.0,
    /// Its time for one queen, where it fills the narrowest line first.
    narrowest_node: 20.0,
    /// The half-turn search of N = 20, in seconds.
    half_turn_seconds: 6e-4,
    /// How many times longer that takes with each step of N.
    half_turn_growth: 3.2,
    /// The quarter-turn search of N = 20, in seconds.
    quarter_turn_seconds: 1e-4,
    /// How many times longer that takes with each step of N.
    quarter_turn_growth: 1.7,

    /// Listing a cell, even an empty one.
    list_cell: 20.0,
    /// Trying one way to share a cell's columns between the two halves of its rows.
    list_share: 1.8,
    /// How many times more such ways there are with each of a cell's first eight queens.
    list_share_growth: 1.7,
    /// Listing one placement.
    list_placement: 1.5,
    /// Sorting one held placement into a list.
    pack_placement: 55.0,

    /// The tally: testing a streamed placement of up to four queens against a block.
    tally_test_4: 1.6,
    /// Likewise for five or six queens.
    tally_test_6: 1.7,
    /// Likewise for seven or eight.
    tally_test_8: 2.5,
    /// Tabling a block's ANDs, once for each batch.
    tally_block: 490.0,
    /// Adding a block's counts for one streamed cell to the table.
    tally_scatter: 12.6,
    /// The tally's tree saves tests once a held cell has more placements than this.
    tally_tree_from: 4.5,

    /// The turned kernel: what any table entry costs.
    turned_entry: 0.32,
    /// Testing a streamed placement against a block.
    turned_test: 3.8,
    /// Tabling a block's ANDs, once for each batch.
    turned_block: 590.0,
    /// Adding one line of a held placement to the sums.
    turned_line: 0.92,
    /// Turning a block's bit planes, for each streamed cell.
    turned_planes: 6.3,
    /// Picking out one pair, where they are rare.
    turned_pair: 2.9,
    /// A tree of B blocks leaves a share B^−e of the tests. The exponent e is this times the colour's
    /// share of all the queens, less the next constant.
    tree_slope: 1.43,
    /// See above.
    tree_offset: 0.375,

    /// Clearing and multiplying the tables of partition 1, for one term.
    product_term: 0.27,
    /// Likewise in partition 2, for one row shape and one column pattern.
    product_pattern: 0.82,

    /// Fans, whose times are of a Zen 3 with AVX2: listing a held placement.
    fan_held: 13.5,
    /// Sieving one placement for one column.
    fan_sieve: 0.044,
    /// Sieving one list for one column, and reading that part again.
    fan_part: 10.8,
    /// Bit-slicing one placement of a last list.
    fan_slice: 0.9,
    /// What any last list costs.
    fan_list: 187.0,
    /// Counting one placement for one tip on one pair of columns.
    fan_pair: 0.0047,
    /// Adding that up for a whole list.
    fan_entry: 1.5,
    /// Multiplying the counts of one term.
    fan_product: 0.6,
}
