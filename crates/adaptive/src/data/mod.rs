//! Sets of m rows, held in no more detail than the queries can see.

mod normal;
mod rows;
mod signs;
#[cfg(test)]
mod tests;

pub(crate) use self::rows::{Data, Score};
use crate::law::Law;
use crate::mechanism::Blocks;

pub(crate) fn new(law: Law, blocks: Blocks) -> Box<dyn Data> {
    if law.signs {
        Box::new(signs::Signs::new(law, blocks))
    } else {
        Box::new(normal::Normal::new(law, blocks))
    }
}
