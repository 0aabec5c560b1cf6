//! A part's values in one cell, for the code that builds it.

use crate::amount::STEP_COUNT;
use crate::faults::{default_word, missing_key, unknown_key, word_among};
use crate::part::{Field, KIND};
use crate::{
    Amount, Content, Domain, Entry, Fault, Given, Key, Kind, Node, Part, Range, Read, Scope,
    Setting, Span, Value, WrittenFormula,
};

/// Evaluates the keys of one [`Part`] at one m, and records each that is used.
#[derive(Clone)]
pub struct Reader<'a> {
    part: &'a Part,
    /// Its dotted key followed by a dot.
    prefix: String,
    /// Where it records what it reads.
    pub scope: &'a Scope,
}

impl<'a> Reader<'a> {
    /// A reader for a part that stands alone.
    pub fn new(part: &'a Part, scope: &'a Scope) -> Self {
        Self { part, prefix: String::new(), scope }
    }

    /// A reader for the part at a dotted key.
    pub fn at(path: &str, part: &'a Part, scope: &'a Scope) -> Self {
        Self { part, prefix: format!("{path}."), scope }
    }

    /// A reader for `part`, which stands at `key` in this one.
    pub fn within(&self, key: &str, part: &'a Part) -> Self {
        Self::at(&format!("{}{key}", self.prefix), part, self.scope)
    }

    /// Whether the key was given.
    pub fn has(&self, key: &str) -> bool {
        self.part.field(key).is_some()
    }

    /// A fault at the key's value, or at the table if the key is absent.
    pub fn fault(&self, key: &str, cause: impl Into<String>, fix: impl Into<String>) -> Fault {
        let span = self.part.field(key).map_or(&self.part.span, |field| &field.span);
        Fault { span: span.clone(), cause: cause.into(), fix: fix.into() }
    }

    /// The fault of a key that must be there, and is not.
    pub fn missing(&self, key: &str, example: &str) -> Fault {
        missing_key(&self.prefix, key, example, &self.part.span)
    }

    /// Refuses a part without this key.
    pub fn require(&self, key: &str, example: &str) -> Read<()> {
        if self.has(key) { Ok(()) } else { Err(self.missing(key, example)) }
    }

    /// Refuses any key but `kind` and these.
    pub fn allow_only(&self, keys: &[Key<'_>]) -> Read<()> {
        let kind = self.has(KIND).then_some(KIND);
        let names: Vec<&str> = kind.into_iter().chain(keys.iter().map(|key| key.name)).collect();
        match self.part.fields.iter().find(|field| !names.contains(&field.name.as_str())) {
            Some(field) => {
                let top_keys = self.scope.top_keys;
                Err(unknown_key(&self.prefix, &field.name, &field.key_span, names, top_keys))
            }
            None => Ok(()),
        }
    }

    /// Records something that the cell's trials depend on.
    pub fn record(&self, key: &str, text: impl ToString) {
        self.scope.record(format!("{}{key}", self.prefix), text);
    }

    /// What was given for a key, if `as_declared` takes it. It was parsed by the key's declaration,
    /// so another type is a slip in the builder, which must not pass for an absent key.
    fn given<T>(&self, key: &str, as_declared: impl Fn(&'a Given) -> Option<T>) -> Option<T> {
        self.part.get(key).map(|given| as_declared(given).expect("a key is read as it is declared"))
    }

    fn amount(&self, key: Key<'_>) -> Option<&'a Amount> {
        self.given(key.name, |given| match given {
            Given::Amount(amount) => Some(amount),
            _ => None,
        })
    }

    /// Reads and records a number.
    pub fn real(&self, key: Key<'_>) -> Read<f64> {
        self.scope.number(&self.prefix, key, self.amount(key), &self.part.span)
    }

    /// Reads a number that came with a later release. At its default it is not recorded, so that
    /// the cells of earlier studies keep their ids.
    pub fn real_unless_default(&self, key: Key<'_>) -> Read<Option<f64>> {
        let Some(amount) = self.amount(key) else { return Ok(None) };
        let default = Amount::default_of(key, &self.part.span)?.value(key, self.scope)?;
        (amount.value(key, self.scope)? != default).then(|| self.real(key)).transpose()
    }

    /// The formula at a key, if it is a schedule: one that names the count t of steps.
    pub fn schedule_text(&self, key: Key<'_>) -> Option<String> {
        self.amount(key).filter(|amount| amount.names(STEP_COUNT))?.formula_text()
    }

    /// Reads and records such a schedule, at t = 1 to `steps`.
    pub fn schedule(&self, key: Key<'_>, steps: usize) -> Read<Vec<f64>> {
        let amount = self.amount(key).expect("a schedule is read only where one is given");
        self.record(key.name, amount.formula_text().unwrap_or_default());

        let scope = Scope { variables: self.scope.variables.clone(), ..Scope::default() };
        let at = |step: usize| {
            scope.variables.borrow_mut().push((STEP_COUNT, step as f64));
            let value = amount.value(key, &scope);
            scope.variables.borrow_mut().pop();
            value
        };
        (1..=steps).map(at).collect()
    }

    /// Reads and records a whole number.
    pub fn count(&self, key: Key<'_>) -> Read<usize> {
        self.real(key).map(|count| count as usize)
    }

    /// Reads and records a flag, which is false unless it is given.
    pub fn flag(&self, key: Key<'_>) -> bool {
        let given = self.given(key.name, |given| match given {
            Given::Flag(flag) => Some(*flag),
            _ => None,
        });
        let flag = given.unwrap_or(false);
        self.record(key.name, flag);
        flag
    }

    /// The word that was given for a key, without recording it.
    pub fn word(&self, key: Key<'_>) -> Option<&'static str> {
        self.given(key.name, |given| match given {
            Given::Word(word) => Some(*word),
            _ => None,
        })
    }

    /// Reads and records one of the key's words.
    pub fn choice<'k>(&self, key: Key<'k>) -> Read<&'k str> {
        let chosen = match self.word(key) {
            Some(word) => word,
            None => default_word(key, &self.prefix, &self.part.span)?,
        };
        self.record(key.name, chosen);
        Ok(chosen)
    }

    /// Free text.
    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.given(key, |given| match given {
            Given::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// A formula whose names are the builder's own.
    pub fn formula(&self, key: Key<'_>) -> Option<&'a WrittenFormula> {
        self.given(key.name, |given| match given {
            Given::Formula(formula) => Some(formula),
            _ => None,
        })
    }

    /// Lists of numbers, none of them empty.
    pub fn lists(&self, key: Key<'_>) -> Option<&'a [Vec<Amount>]> {
        self.given(key.name, |given| match given {
            Given::Lists(lists) => Some(lists.as_slice()),
            _ => None,
        })
    }

    /// A reader for the part at a key.
    pub fn part(&self, key: Key<'_>) -> Option<Self> {
        self.given(key.name, |given| match given {
            Given::Part(part) => Some(self.within(key.name, part)),
            _ => None,
        })
    }

    /// A reader for each of the parts at a key.
    pub fn parts(&self, key: Key<'_>) -> Option<Vec<Self>> {
        let member =
            |(part, place): (_, usize)| self.within(&format!("{}.{place}", key.name), part);
        self.given(key.name, |given| match given {
            Given::Parts(parts) => Some(parts.iter().zip(1..).map(member).collect()),
            _ => None,
        })
    }

    /// Reads and records `kind`, and refuses the keys that it does not have. Of two with one name,
    /// the later is taken.
    pub fn kind<'k, B>(&self, kinds: impl IntoIterator<Item = Kind<'k, B>>) -> Read<B> {
        let kind = self.named_kind(kinds)?;
        self.allow_only(kind.keys).map(|()| kind.build)
    }

    /// The same, whatever other keys there are.
    pub fn named_kind<'k, B>(
        &self,
        kinds: impl IntoIterator<Item = Kind<'k, B>>,
    ) -> Read<Kind<'k, B>> {
        let kinds: Vec<_> = kinds.into_iter().collect();
        let names: Vec<&str> = kinds.iter().map(|kind| kind.name).collect();

        let name = match self.text(KIND).zip(self.part.field(KIND)) {
            Some((word, field)) => word_among(&names, word, &self.prefix, KIND, &field.span)?,
            None => return Err(self.missing(KIND, &format!("{KIND} = {:?}", names[0]))),
        };
        self.record(KIND, name);
        Ok(kinds.into_iter().rfind(|kind| kind.name == name).expect("it was chosen from these"))
    }

    /// Reads and records every key but `kind`, for a kind that takes any. A formula of m is evaluated.
    pub fn any_keys(&self) -> Read<Vec<Entry>> {
        let read = |field: &Field| {
            let given = Node { span: field.span.clone(), ..field.given.to_node() };
            let key = Key::real(&field.name, "", Range("a number", |_| true), "it");
            let node = match Amount::parse(&given) {
                Ok(amount) if amount.names("m") || !matches!(given.content, Content::Text(_)) => {
                    let number =
                        self.scope.number(&self.prefix, key, Some(&amount), &field.span)?;
                    if amount.names("m") { number.into() } else { given }
                }
                _ => {
                    self.record(key.name, given.spelled());
                    given
                }
            };
            Ok(Entry::new(&field.name, node))
        };
        self.part.fields.iter().filter(|field| field.name != KIND).map(read).collect()
    }
}

impl Scope {
    /// Evaluates and records what was `given` for a key, or else its default. The key's table has
    /// this `prefix`, and stands at `span`.
    pub fn number(
        &self,
        prefix: &str,
        key: Key<'_>,
        given: Option<&Amount>,
        span: &Span,
    ) -> Read<f64> {
        let amount = match given {
            Some(amount) => amount,
            None => &Amount::default_of(key, span)?,
        };

        let number = amount.value(key, self)?;
        let value = match key.domain {
            Domain::Count(..) => Value::Whole(number as u64),
            _ => Value::Real(number),
        };
        let written = amount.formula_text().unwrap_or_else(|| value.to_string());
        self.store(format!("{prefix}{}", key.name), Setting { written, value });
        Ok(number)
    }
}
