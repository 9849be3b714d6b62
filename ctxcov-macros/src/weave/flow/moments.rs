//! The order of things in a body, which says what assignments a use of a local may see.

/// A point in the walk through a body.
#[derive(Clone, Default)]
pub struct Moment {
    time: usize,
    /// The blocks, arms and loops around it, outermost first: when each began, and whether it is a loop.
    regions: Vec<(usize, bool)>,
}

impl Moment {
    /// Moves on, and gives the new moment.
    pub fn advance(&mut self) -> Self {
        self.time += 1;
        self.clone()
    }

    pub fn enter(&mut self, is_loop: bool) {
        self.time += 1;
        self.regions.push((self.time, is_loop));
    }

    pub fn leave(&mut self) {
        self.regions.pop();
    }

    /// Whether every way to `other` leads through this moment.
    pub fn always_precedes(&self, other: &Self) -> bool {
        self.time < other.time && other.regions.starts_with(&self.regions)
    }

    /// Whether `other` may follow, with no pass through `barrier`, which always precedes it.
    pub fn may_lead_to(&self, other: &Self, barrier: &Self) -> bool {
        let shared = self.regions.iter().zip(&other.regions).take_while(|(own, its)| own == its);
        (barrier.time..other.time).contains(&self.time)
            || shared.skip(barrier.regions.len()).any(|((_, is_loop), _)| *is_loop)
    }
}
