//! Points in a function's body. Their order decides which assignments may reach a use of a local.

/// A point in the walk through a body.
#[derive(Clone, Default)]
pub struct ProgramPoint {
    /// Grows in the order of the source.
    step: usize,
    /// The blocks, arms and loops around it, outermost first.
    regions: Vec<Region>,
}

#[derive(Clone, PartialEq, Eq)]
struct Region {
    first_step: usize,
    kind: RegionKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegionKind {
    /// A block or an arm.
    Block,
    Loop,
}

impl ProgramPoint {
    /// Moves on, and returns the new point.
    pub fn advance(&mut self) -> Self {
        self.step += 1;
        self.clone()
    }

    pub fn enter(&mut self, kind: RegionKind) {
        self.step += 1;
        self.regions.push(Region { first_step: self.step, kind });
    }

    pub fn leave(&mut self) {
        self.regions.pop();
    }

    /// Whether every path to `other` leads through this point.
    pub fn dominates(&self, other: &Self) -> bool {
        self.step < other.step && other.regions.starts_with(&self.regions)
    }

    /// Whether a path may lead from this point to `other` without passing `barrier`, which dominates `other`.
    ///
    /// That is so if this point lies between `barrier` and `other`, or if one loop contains this point and `other`
    /// but not `barrier`.
    pub fn may_reach(&self, other: &Self, barrier: &Self) -> bool {
        let is_between = (barrier.step..other.step).contains(&self.step);
        let shared = self.regions.iter().zip(&other.regions).take_while(|(own, others)| own == others);
        is_between || shared.skip(barrier.regions.len()).any(|(region, _)| region.kind == RegionKind::Loop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Walks `before; { read; after }`, with braces of the given kind.
    fn later_assignment_reaches_read(kind: RegionKind) -> bool {
        let mut point = ProgramPoint::default();
        let before = point.advance();
        point.enter(kind);
        let read = point.advance();
        let after = point.advance();
        point.leave();
        assert!(before.dominates(&read));
        assert!(!after.dominates(&point.advance()));
        after.may_reach(&read, &before)
    }

    #[test]
    fn a_later_assignment_reaches_a_read_only_round_a_loop() {
        assert!(later_assignment_reaches_read(RegionKind::Loop));
        assert!(!later_assignment_reaches_read(RegionKind::Block));
    }
}
