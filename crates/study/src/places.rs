//! Where the keys at the top of a study stand, so that a later check can point at one.

use stabilab_settings::{Fault, Section, Span};

/// The places of a study's keys.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    /// Each key that it sets at its top, with the place of the value.
    given: Vec<(String, Span)>,
    /// Every key that belongs there.
    pub(crate) top_keys: &'static [&'static str],
}

impl Places {
    pub(crate) fn of(top: &Section<'_>) -> Self {
        let entries = top.node.entries().iter();
        let given = entries.map(|entry| (entry.key.clone(), entry.node.span.clone())).collect();
        Self { given, top_keys: top.top_keys }
    }

    /// Whether the study sets this key.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.span(key).is_some()
    }

    /// A fault at the key's value, or at the whole file if the key is absent.
    pub(crate) fn fault(
        &self,
        key: &str,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> Fault {
        Fault { span: self.span(key).unwrap_or(0..0), cause: cause.into(), fix: fix.into() }
    }

    /// The fault of a key that must be there, and is not.
    pub(crate) fn missing(&self, key: &str, example: &str) -> Fault {
        self.fault(key, format!("`{key}` is missing"), format!("add it, as in {example}"))
    }

    fn span(&self, key: &str) -> Option<Span> {
        self.given.iter().find(|(known, _)| known == key).map(|(_, span)| span.clone())
    }
}
