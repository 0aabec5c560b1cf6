//! Linear fits on one large sample, as an assessment makes them.
//!
//! A study fits many small samples that are nearly the same, and needs twelve digits to tell them
//! apart. Here there is one sample, and the cost is that of passing over it.

mod curvature;
mod descent;
mod parts;
mod ridge;
mod softmax;

pub use self::parts::Design;
pub use self::softmax::to_probabilities;
