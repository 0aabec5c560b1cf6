//! The keys of a study, declared once and read with their place. Internal to stabilab.
//!
//! A learner, family or analysis declares each [`Key`] beside its code, and lists them in a
//! [`Kind`]. A [`Reader`] takes their values from a table of [`Node`]s, checks them, and records
//! each as a [`Setting`] in its [`Scope`]. A cell's id, its row of `cells.csv` and the ranges that
//! `falsify` searches all come from that record.
//!
//! ```
//! use stabilab_settings::{Key, Node, POSITIVE, Reader, Scope};
//!
//! const RADIUS: Key = Key::real("radius", "8/m", POSITIVE, "the radius");
//! let (table, scope) = (Node::table(), Scope::at(16, &[]));
//! assert_eq!(Reader::new(&table, &scope).real(RADIUS).unwrap(), 0.5);
//! assert_eq!(scope.settings.borrow()["radius"].written, "8/m");
//! ```

mod key;
mod node;
mod reader;
mod setting;
mod words;

pub use key::{About, Domain, Key, Kind, NOT_NEGATIVE, OwnQuantity, POSITIVE, PROBABILITY, Range};
pub use node::{Content, Entry, Fault, Node, Read, Span};
pub use reader::{Reader, Scope};
pub use setting::{Setting, Value};
pub use words::{canonical, csv_number, nearest, shell_word, suggestion};
