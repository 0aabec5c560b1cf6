//! What a study may say, as the code that it is said to declares it.

/// The values that a real setting can take: in words, and as a test.
#[derive(Clone, Copy, Debug)]
pub struct Range(pub &'static str, pub fn(f64) -> bool);

/// Above 0, and safe from overflow.
pub const POSITIVE: Range = Range("between 1e-30 and 1e30", |x| (1e-30..=1e30).contains(&x));
/// The same, or 0.
pub const NOT_NEGATIVE: Range = Range("between 0 and 1e30", |x| (0.0..=1e30).contains(&x));
/// Neither impossible nor certain.
pub const PROBABILITY: Range = Range("above 0 and below 1", |x| 0.0 < x && x < 1.0);

/// The values of a key.
#[derive(Clone, Copy, Debug)]
pub enum Domain<'a> {
    /// A number or a formula.
    Real(Range),
    /// The same, whole, and from the first of these to the second.
    Count(usize, usize),
    /// One of these words.
    Choice(&'a [&'a str]),
    /// A flag, a table or a list, which its owner reads.
    Other,
}

/// One key of a table.
#[derive(Clone, Copy, Debug)]
pub struct Key<'a> {
    /// Its name.
    pub name: &'a str,
    /// A formula or a word; empty if it has no default.
    pub default: &'a str,
    /// Its values.
    pub domain: Domain<'a>,
    /// What it is, such as "the penalty".
    pub meaning: &'a str,
}

impl<'a> Key<'a> {
    /// A real number.
    pub const fn real(name: &'a str, default: &'a str, range: Range, meaning: &'a str) -> Self {
        Self { name, default, domain: Domain::Real(range), meaning }
    }

    /// A whole number, from the first end to the second.
    pub const fn count(
        name: &'a str,
        default: &'a str,
        ends: [usize; 2],
        meaning: &'a str,
    ) -> Self {
        Self { name, default, domain: Domain::Count(ends[0], ends[1]), meaning }
    }

    /// One of some words, by default the first.
    pub const fn choice(name: &'a str, words: &'a [&'a str], meaning: &'a str) -> Self {
        Self { name, default: words[0], domain: Domain::Choice(words), meaning }
    }

    /// Anything else.
    pub const fn other(name: &'a str, meaning: &'a str) -> Self {
        Self { name, default: "", domain: Domain::Other, meaning }
    }
}

/// What `stabilab explain` and a report's glossary say of something. A part may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct About {
    /// What it is, in plain sentences.
    pub words: &'static str,
    /// The same as a formula.
    pub formula: &'static str,
    /// Where it comes from.
    pub source: &'static str,
    /// What it needs, or what must hold for its proofs.
    pub assumes: &'static str,
}

impl About {
    /// For what is not ours to explain.
    pub const NOTHING: Self = Self { words: "", formula: "", source: "", assumes: "" };
}

/// A number that a learner or a family measures of itself, such as a norm. Several kinds may
/// declare the same one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OwnQuantity {
    /// Its name in study files and output.
    pub name: &'static str,
    /// What it is, in a few words.
    pub meaning: &'static str,
    /// The same at length.
    pub about: About,
    /// The least and the most that it can be. Either may be infinite.
    pub range: [f64; 2],
    /// Whether it is a mean over swaps, and not a value of the sample alone.
    pub is_over_swaps: bool,
}

/// Something that a table names by its `kind`.
#[derive(Clone, Copy, Debug)]
pub struct Kind<'a, Build> {
    /// That name.
    pub name: &'a str,
    /// What it is.
    pub about: About,
    /// The table's other keys.
    pub keys: &'a [Key<'a>],
    /// What it can measure of itself.
    pub quantities: &'a [OwnQuantity],
    /// Reads its keys, and builds it.
    pub build: Build,
}
