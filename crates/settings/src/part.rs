//! A table that has been parsed by the keys that it declares, such as a family or a learner.

use crate::{Amount, Content, Domain, Entry, Key, KindKeys, Node, Read, Section, Span};
use crate::{WrittenFormula, canonical};

/// The key by which a table names what it is.
pub(crate) const KIND: &str = "kind";

/// The value of a key, of the type that its [`Domain`] says.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Given {
    Amount(Amount),
    Word(&'static str),
    Flag(bool),
    Text(String),
    Formula(WrittenFormula),
    Lists(Vec<Vec<Amount>>),
    Part(Part),
    Parts(Vec<Part>),
    /// That of a kind which is not built in. Building that kind refuses it, unless it takes any key.
    Undeclared(Node),
}

/// One key that was given.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) key_span: Span,
    pub(crate) span: Span,
    pub(crate) given: Given,
}

/// The values of one table. Its numbers stay formulas, so it serves at every m.
#[derive(Clone, Debug)]
pub struct Part {
    keys: &'static [Key<'static>],
    pub(crate) fields: Vec<Field>,
    pub(crate) span: Span,
}

impl Part {
    /// One that can have these keys, and gives none.
    pub fn empty(keys: &'static [Key<'static>]) -> Self {
        Self { keys, fields: Vec::new(), span: 0..0 }
    }

    /// One of these kinds, that gives no key.
    pub fn of_kind(name: &str, kinds: KindKeys) -> Self {
        let mut part = Self::empty(keys_of(name, kinds).unwrap_or_default());
        part.set(KIND, Given::Text(name.to_owned()));
        part
    }

    /// Parses a table that has these keys, beside any `others` that its caller has taken.
    pub fn parse(
        table: &Section<'_>,
        keys: &'static [Key<'static>],
        others: &[&str],
    ) -> Read<Self> {
        table.allow(others.iter().copied().chain(keys.iter().map(|key| key.name)))?;

        let mut fields = Vec::new();
        for entry in table.node.entries() {
            if let Some(&key) = keys.iter().find(|key| key.name == entry.key) {
                fields.push(Field::at(entry, Given::parse(table, key, &entry.node)?));
            }
        }
        Ok(Self { keys, fields, span: table.node.span.clone() })
    }

    /// Parses a table by the keys of its `kind`. A program may add kinds, so one that is missing
    /// or unknown is refused only when the part is built.
    pub fn parse_kind(table: &Section<'_>, kinds: KindKeys) -> Read<Self> {
        let name = table.text(KIND)?;
        let mut part = match name.as_ref().and_then(|name| keys_of(name, kinds)) {
            Some(keys) => Self::parse(table, keys, &[KIND])?,
            None => {
                let others = table.node.entries().iter().filter(|entry| entry.key != KIND);
                let field = |entry| Field::at(entry, Given::Undeclared(entry.node.clone()));
                let fields = others.map(field).collect();
                Self { keys: &[], fields, span: table.node.span.clone() }
            }
        };

        if let Some((name, node)) = name.zip(table.get(KIND)) {
            let span = node.span.clone();
            let given = Given::Text(name);
            part.fields.push(Field { name: KIND.into(), key_span: span.clone(), span, given });
        }
        Ok(part)
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The value of one of its keys.
    pub fn get(&self, name: &str) -> Option<&Given> {
        self.field(name).map(|field| &field.given)
    }

    /// Whether one of its own numbers is a formula that has this name.
    pub fn names(&self, name: &str) -> bool {
        let has_it = |field: &Field| matches!(&field.given, Given::Amount(of) if of.names(name));
        self.fields.iter().any(has_it)
    }

    /// Gives one of its keys a value.
    pub fn set(&mut self, name: &str, given: Given) {
        self.fields.retain(|field| field.name != name);
        self.fields.push(Field { name: name.to_owned(), key_span: 0..0, span: 0..0, given });
    }

    /// The number that is given at a dotted path, with its key. A list counts its items from 1.
    pub fn amount_mut(&mut self, path: &str) -> Option<(Key<'static>, &mut Amount)> {
        let (name, rest) = path.split_once('.').unwrap_or((path, ""));
        let key = *self.keys.iter().find(|key| key.name == name)?;
        let field = self.fields.iter_mut().find(|field| field.name == name)?;

        match &mut field.given {
            Given::Amount(amount) if rest.is_empty() => Some((key, amount)),
            Given::Part(part) => part.amount_mut(rest),
            Given::Parts(parts) => {
                let (place, rest) = rest.split_once('.')?;
                let index = place.parse::<usize>().ok()?.checked_sub(1)?;
                parts.get_mut(index)?.amount_mut(rest)
            }
            _ => None,
        }
    }

    /// Gives its default to each key that `is_in_use`, here and in the parts inside. Which keys
    /// are in use can depend on the others, so only building a cell tells. `path` is its dotted key.
    pub fn spell_out(&mut self, path: &str, is_in_use: &dyn Fn(&str) -> bool) {
        for &key in self.keys {
            if self.field(key.name).is_none()
                && is_in_use(&format!("{path}.{}", key.name))
                && let Some(default) = Given::default_of(key)
            {
                self.set(key.name, default);
            }
        }

        for Field { name, given, .. } in &mut self.fields {
            match given {
                Given::Part(part) => part.spell_out(&format!("{path}.{name}"), is_in_use),
                Given::Parts(parts) => {
                    for (part, place) in parts.iter_mut().zip(1..) {
                        part.spell_out(&format!("{path}.{name}.{place}"), is_in_use);
                    }
                }
                _ => {}
            }
        }
    }

    /// As a study file would have it. The keys come in their declared order, so equal parts are
    /// written alike.
    pub fn to_node(&self) -> Node {
        let names = [KIND].into_iter().chain(self.keys.iter().map(|key| key.name));
        let undeclared = self.fields.iter().filter(|of| matches!(of.given, Given::Undeclared(_)));
        let names = names.chain(undeclared.map(|field| field.name.as_str()));
        let entry = |name: &str| Some(Entry::new(name, self.get(name)?.to_node()));
        Content::Table(names.filter_map(entry).collect()).into()
    }
}

fn keys_of(name: &str, kinds: KindKeys) -> Option<&'static [Key<'static>]> {
    let is_named = |(known, _): &(&str, _)| canonical(known) == canonical(name);
    kinds().into_iter().find(is_named).map(|(_, keys)| keys)
}

impl Field {
    fn at(entry: &Entry, given: Given) -> Self {
        let Entry { key, key_span, node } = entry;
        Self { name: key.clone(), key_span: key_span.clone(), span: node.span.clone(), given }
    }
}

impl Given {
    /// Parses the value at `node`, which stands at `key` in `table`.
    pub fn parse<'a>(table: &Section<'a>, key: Key<'static>, node: &'a Node) -> Read<Self> {
        let name = key.name;

        Ok(match key.domain {
            Domain::Real(_) | Domain::Count(..) => Self::Amount(Amount::parse(node)?),
            Domain::Choice(_) => Self::Word(table.choose(key, node)?),
            Domain::Flag => Self::Flag(node.flag(name)?),
            Domain::Text => Self::Text(node.text(name)?),
            Domain::Formula { example } => {
                Self::Formula(WrittenFormula::parse(&node.text(name)?, node, example)?)
            }
            Domain::Lists { example } => Self::Lists(parse_lists(name, node, example)?),
            Domain::Table(keys) => Self::Part(Part::parse(&table.within(name, node)?, keys, &[])?),
            Domain::Part(kinds) => Self::Part(Part::parse_kind(&table.within(name, node)?, kinds)?),
            Domain::Parts(kinds) => {
                let member = |(item, place): (_, usize)| {
                    Part::parse_kind(&table.within(&format!("{name}.{place}"), item)?, kinds)
                };
                Self::Parts(node.items().iter().zip(1..).map(member).collect::<Read<_>>()?)
            }
        })
    }

    /// The part that it is, if it is one.
    pub fn into_part(self) -> Option<Part> {
        if let Self::Part(part) = self { Some(part) } else { None }
    }

    fn default_of(key: Key<'static>) -> Option<Self> {
        match key.domain {
            Domain::Flag => Some(Self::Flag(false)),
            _ if key.default.is_empty() => None,
            Domain::Choice(_) => Some(Self::Word(key.default)),
            _ => Amount::default_of(key, &(0..0)).ok().map(Self::Amount),
        }
    }

    pub(crate) fn to_node(&self) -> Node {
        let list = |items| Node::from(Content::List(items));
        let numbers = |amounts: &Vec<Amount>| list(amounts.iter().map(Amount::to_node).collect());

        match self {
            Self::Amount(amount) => amount.to_node(),
            Self::Word(word) => (*word).into(),
            Self::Flag(flag) => Content::Flag(*flag).into(),
            Self::Text(text) | Self::Formula(WrittenFormula { text, .. }) => text.as_str().into(),
            Self::Lists(lists) => list(lists.iter().map(numbers).collect()),
            Self::Part(part) => part.to_node(),
            Self::Parts(parts) => list(parts.iter().map(Part::to_node).collect()),
            Self::Undeclared(node) => node.clone(),
        }
    }
}

fn parse_lists(name: &str, node: &Node, example: &str) -> Read<Vec<Vec<Amount>>> {
    let misshapen = |node: &Node| {
        let cause = format!("`{name}` must be lists of numbers, each with at least one");
        node.fault(cause, format!("write them like {example}"))
    };
    let numbers = |item: &Node| match &item.content {
        Content::List(numbers) if !numbers.is_empty() => {
            numbers.iter().map(Amount::parse).collect()
        }
        _ => Err(misshapen(item)),
    };

    match node.items() {
        [] => Err(misshapen(node)),
        items => items.iter().map(numbers).collect(),
    }
}
