//! Buffers that outlive a call.

use std::any::Any;

/// One thread's reusable buffers, found by their type, so that the trial loop does not allocate.
///
/// What a buffer holds from an earlier call must never change a result.
#[derive(Debug, Default)]
pub struct Scratch {
    buffers: Vec<Box<dyn Any + Send>>,
    /// How many fits have been made with them.
    pub fits: u64,
    /// The trial that they serve, if any. Within one, the population stays, so a training path
    /// can go on from where an earlier fit left it.
    pub trial: Option<usize>,
}

impl Scratch {
    /// Exchanges its buffers for those of another. Each keeps its count of fits.
    pub fn trade(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.buffers, &mut other.buffers);
    }

    /// Lends `work` a `T` and the rest of the buffers. Calls may nest.
    pub fn with<T: Default + Send + 'static, R>(
        &mut self,
        work: impl FnOnce(&mut T, &mut Self) -> R,
    ) -> R {
        let mut buffer: Box<T> = (self.buffers.iter().rposition(|buffer| buffer.is::<T>()))
            .and_then(|index| self.buffers.remove(index).downcast().ok())
            .unwrap_or_default();
        let result = work(&mut buffer, self);
        self.buffers.push(buffer);
        result
    }
}
