//! A queue in a ring of slots.
//!
//! The tests cover every branch, but never call `to_vec` on a full ring, where it finds nothing.

#[cfg_attr(ctxcov, ctxcov::state(fill))]
pub struct Ring {
    slots: Vec<u32>,
    read: usize,
    write: usize,
    length: usize,
}

#[cfg(ctxcov)]
enum Fill {
    Empty,
    Partial,
    Full,
}

impl Ring {
    pub fn new(capacity: usize) -> Self {
        Self { slots: vec![0; capacity], read: 0, write: 0, length: 0 }
    }

    /// Gives the item back if there is no room.
    pub fn push(&mut self, item: u32) -> Result<(), u32> {
        if self.length == self.slots.len() {
            return Err(item);
        }
        self.slots[self.write] = item;
        self.write = (self.write + 1) % self.slots.len();
        self.length += 1;
        Ok(())
    }

    pub fn pop(&mut self) -> Option<u32> {
        self.length = self.length.checked_sub(1)?;
        let item = self.slots[self.read];
        self.read = (self.read + 1) % self.slots.len();
        Some(item)
    }

    /// The items, oldest first.
    pub fn to_vec(&self) -> Vec<u32> {
        let (mut items, mut index) = (Vec::new(), self.read);
        while index != self.write {
            items.push(self.slots[index]);
            index = (index + 1) % self.slots.len();
        }
        items
    }

    #[cfg(ctxcov)]
    fn fill(&self) -> Fill {
        match self.length {
            0 => Fill::Empty,
            length if length == self.slots.len() => Fill::Full,
            _ => Fill::Partial,
        }
    }
}
