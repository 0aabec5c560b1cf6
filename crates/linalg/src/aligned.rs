//! Numbers that start on a cache line, since a load that straddles two costs double.

const LINE: usize = 64;
const SLACK: usize = LINE / size_of::<f64>() - 1;

/// It skips the start of a plain allocation: glibc's aligned ones fragment its heap.
#[derive(Debug, Default)]
pub struct Aligned {
    allocation: Vec<f64>,
    start: usize,
}

impl Aligned {
    /// Takes over these numbers, and puts `spare` zeros after them.
    pub fn new(mut allocation: Vec<f64>, spare: usize) -> Self {
        let length = allocation.len();
        allocation.reserve_exact(spare + SLACK);
        allocation.resize(length + spare + SLACK, 0.0);
        let start = allocation.as_ptr().align_offset(LINE).min(SLACK);
        allocation.rotate_right(start);
        Self { allocation, start }
    }

    fn room(&self) -> usize {
        self.allocation.len().saturating_sub(SLACK)
    }

    /// Makes room for `length` numbers. If that takes a new allocation, they are all 0.
    pub(crate) fn make_room(&mut self, length: usize) {
        if self.room() < length {
            // Something that grows once tends to grow again.
            let length = length.max(self.room() + self.room() / 8);
            // The old one goes first.
            *self = Self::default();
            self.allocation = vec![0.0; length + SLACK];
            self.start = self.allocation.as_ptr().align_offset(LINE).min(SLACK);
        }
    }

    /// So many numbers from the `first` on.
    #[inline]
    pub fn part(&self, first: usize, length: usize) -> &[f64] {
        &self.allocation[self.start + first..][..length]
    }

    #[inline]
    pub(crate) fn part_mut(&mut self, first: usize, length: usize) -> &mut [f64] {
        &mut self.allocation[self.start + first..][..length]
    }
}

impl Clone for Aligned {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        let length = self.room();
        copy.make_room(length);
        copy.part_mut(0, length).copy_from_slice(self.part(0, length));
        copy
    }
}
