//! Figures: as data, drawn, and as files.

mod draw;
mod files;
mod model;
mod pen;
mod ruler;
mod text;

pub use self::files::{Drawn, write_figures, write_svg_figures};
pub(crate) use self::files::{figure_files, possible_files, remove_figures};
pub use self::model::{Axis, Figure, Mark, Point, Series};
