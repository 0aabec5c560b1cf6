//! The keys of a study, declared once and parsed once. Internal to stabilab.
//!
//! A learner, family or analysis declares each [`Key`] beside its code, and lists them in a
//! [`Kind`]. By those, a [`Section`] of the document is parsed into a typed [`Part`], whose numbers
//! stay formulas of m. A [`Reader`] evaluates a part for one cell, and records each [`Setting`] in
//! the cell's [`Scope`]. The cell's id and its row of `cells.csv` come from that record.
//!
//! ```
//! use stabilab_settings::{Key, Node, POSITIVE, Part, Reader, Scope, Section};
//!
//! const RADIUS: Key = Key::real("radius", "1", POSITIVE, "the radius");
//! let mut document = Node::table();
//! document.set("radius", &(0..0), "8/m".into()).unwrap();
//! let part = Part::parse(&Section::top(&document, &[]), &[RADIUS], &[]).unwrap();
//!
//! let scope = Scope::at(16, &[]);
//! assert_eq!(Reader::new(&part, &scope).real(RADIUS).unwrap(), 0.5);
//! assert_eq!(scope.settings.borrow()["radius"].written, "8/m");
//! ```

mod amount;
mod faults;
mod key;
mod node;
mod part;
mod reader;
mod scope;
mod section;
mod setting;
mod words;

pub use amount::{Amount, WrittenFormula};
pub use key::{
    About, Domain, Key, Kind, KindKeys, NOT_NEGATIVE, OwnQuantity, POSITIVE, PROBABILITY, Range,
    keys_by_kind,
};
pub use node::{Content, Entry, Fault, Node, Read, Span};
pub use part::{Given, Part};
pub use reader::Reader;
pub use scope::Scope;
pub use section::Section;
pub use setting::{Setting, Value};
pub use words::{canonical, csv_number, nearest, shell_word, suggestion};
