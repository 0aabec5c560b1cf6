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
    /// `true` or `false`, and false by default.
    Flag,
    /// Free text, such as a path.
    Text,
    /// A formula whose names are its owner's.
    Formula {
        /// How to write one.
        example: &'a str,
    },
    /// Lists of numbers, none of them empty.
    Lists {
        /// How to write them.
        example: &'a str,
    },
    /// A table with these keys.
    Table(&'a [Key<'a>]),
    /// A table that names one of these kinds, and has its keys.
    Part(KindKeys),
    /// A list of such tables.
    Parts(KindKeys),
}

/// The name of each kind of something, with its keys.
pub type KindKeys = fn() -> Vec<(&'static str, &'static [Key<'static>])>;

/// What a [`KindKeys`] returns for these kinds.
pub fn keys_by_kind<B>(kinds: &[Kind<'static, B>]) -> Vec<(&'static str, &'static [Key<'static>])> {
    kinds.iter().map(|kind| (kind.name, kind.keys)).collect()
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

    /// A value of any other domain.
    pub const fn of(name: &'a str, domain: Domain<'a>, meaning: &'a str) -> Self {
        Self { name, default: "", domain, meaning }
    }

    /// The number as the key takes it, or else what it must be.
    pub fn admit(self, value: f64) -> Result<f64, String> {
        match self.domain {
            Domain::Real(range) if !range.1(value) => Err(range.0.to_owned()),
            Domain::Count(least, most) => {
                let whole = value.round() + 0.0;
                if (value - whole).abs() > 1e-12 * value.abs() {
                    Err("a whole number; in a formula, use ceil(…) or floor(…)".to_owned())
                } else if (least as f64..=most as f64).contains(&whole) {
                    Ok(whole)
                } else {
                    Err(format!("from {least} to {most}"))
                }
            }
            _ => Ok(value),
        }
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
