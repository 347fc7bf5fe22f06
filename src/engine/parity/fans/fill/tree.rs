//! The order in which the rows of some stems are sieved. Stems share a list for as long as they have
//! a row in common, and then they part.

use std::ops::Range;

use super::Place;

pub struct Tree {
    /// For each number of rows, and each list that has so many: the rows that make its children. A
    /// level's children are the next one's lists, in order, and the last lists are the branches'.
    pub levels: Vec<Vec<Vec<Place>>>,
}

/// Some neighbouring stems, and the rows that their list has so far.
struct Node {
    stems: Range<usize>,
    taken: Vec<Place>,
}

impl Node {
    /// Takes the first row that all its stems have left, or else parts them in halves.
    fn add_children(&self, stems: &[Vec<Place>], children: &mut Vec<Node>) {
        let own = &stems[self.stems.clone()];
        let is_common = |row: &&Place| own.iter().all(|stem| stem.contains(row));
        if let Some(&row) = own[0].iter().filter(|row| !self.taken.contains(row)).find(is_common) {
            let taken = [&self.taken[..], &[row]].concat();
            return children.push(Node { stems: self.stems.clone(), taken });
        }
        let middle = self.stems.start.midpoint(self.stems.end);
        for half in [self.stems.start..middle, middle..self.stems.end] {
            Node { stems: half, taken: self.taken.clone() }.add_children(stems, children);
        }
    }
}

impl Tree {
    /// The stems are different and equally long. Each has the rows that it would take early first.
    pub fn new(stems: &[Vec<Place>]) -> Tree {
        let mut nodes = vec![Node { stems: 0..stems.len(), taken: Vec::new() }];
        let mut levels = Vec::new();
        for depth in 0..stems[0].len() {
            let (mut children, mut level) = (Vec::new(), Vec::new());
            for node in &nodes {
                let earlier = children.len();
                node.add_children(stems, &mut children);
                level.push(children[earlier..].iter().map(|child| child.taken[depth]).collect());
            }
            levels.push(level);
            nodes = children;
        }
        assert_eq!(nodes.len(), stems.len(), "the stems of a fill differ");
        Tree { levels }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_part_as_late_as_they_can() {
        // Rows 0 and 2 go to the other end, one after the other.
        let tree = Tree::new(&[vec![8, 2, 0], vec![8, 2, 16], vec![8, 16, 18]]);
        assert_eq!(tree.levels, [vec![vec![8]], vec![vec![2, 16]], vec![vec![0], vec![2, 18]]]);
    }
}
