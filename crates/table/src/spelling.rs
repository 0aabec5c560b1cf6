//! A setting as its user types it, for the remedies in messages.

use itertools::Itertools;
use stabilab_settings::shell_word;
use toml::Value;

/// The form in which the reader of a message types a setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    /// On the command line.
    Flag,
    /// In a study.
    #[default]
    Key,
    /// In Python.
    Keyword,
}

impl Spelling {
    /// The setting's name, to stand in a sentence.
    pub fn key(self, key: &str) -> String {
        match self {
            Self::Flag => format!("--{}", key.replace('_', "-")),
            Self::Key | Self::Keyword => format!("`{key}`"),
        }
    }

    /// The setting, ready to paste.
    pub fn setting(self, key: &str, value: impl Into<Value>) -> String {
        match (self, value.into()) {
            (Self::Flag, Value::Array(items)) => {
                items.into_iter().map(|item| self.setting(key, item)).join(" ")
            }
            (Self::Flag, Value::String(text)) => {
                // After a space, an empty value is hard to see, and -9 would be taken for a flag.
                let joint = if text.is_empty() || text.starts_with('-') { '=' } else { ' ' };
                format!("{}{joint}{}", self.key(key), shell_word(&text))
            }
            (Self::Flag, value) => self.setting(key, value.to_string()),
            (Self::Key, value) => format!("{key} = {}", literal(&value)),
            (Self::Keyword, Value::Boolean(true)) => format!("{key}=True"),
            (Self::Keyword, Value::Boolean(false)) => format!("{key}=False"),
            (Self::Keyword, value) => format!("{key}={}", literal(&value)),
        }
    }

    /// A setting that is on or off, and whose flag takes no value.
    pub fn switch(self, key: &str, is_on: bool) -> String {
        match self {
            Self::Flag if is_on => self.key(key),
            Self::Flag => self.key(&format!("no_{key}")),
            Self::Key | Self::Keyword => self.setting(key, is_on),
        }
    }

    /// The setting with each of these values, as alternatives.
    pub fn either<V: Into<Value>>(self, key: &str, values: impl IntoIterator<Item = V>) -> String {
        values.into_iter().map(|value| self.setting(key, value)).join(" or ")
    }
}

/// A value that TOML and Python read alike. They share JSON's strings, but no other quotes.
fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => serde_json::Value::from(text.as_str()).to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(literal).join(", ")),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_gets_its_own_form_and_its_own_quotes() {
        let items = || vec![Value::from(-9), "".into(), r#"it's "a\b""#.into()];
        let all = [Spelling::Flag, Spelling::Key, Spelling::Keyword];

        assert_eq!(
            all.map(|spelling| spelling.setting("as_is", items())),
            [
                r#"--as-is=-9 --as-is='' --as-is 'it'\''s "a\b"'"#,
                r#"as_is = [-9, "", "it's \"a\\b\""]"#,
                r#"as_is=[-9, "", "it's \"a\\b\""]"#,
            ]
        );
        assert_eq!(
            all.map(|spelling| spelling.setting("header", true)),
            ["--header true", "header = true", "header=True"]
        );
    }
}
