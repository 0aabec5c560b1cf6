//! A page that needs no other file and no script.

mod math;

use std::fmt::Write;

use stabilab_bounds::Claim;

use crate::words::escape;
use crate::{Drawn, Explanation};

/// A piece of a page: plain text, a link or a verdict.
#[derive(Clone, Debug)]
pub struct Field(String);

impl Field {
    /// A link to a file beside the page.
    pub fn link(text: &str, target: &str) -> Self {
        Self(format!("<a href=\"{}\">{}</a>", escape(target), escape(text)))
    }

    /// Text in the colour of a verdict, with a note that shows on hovering.
    pub(crate) fn verdict(verdict: &'static str, text: &str, note: &str) -> Self {
        Self(format!(
            "<span class=\"{verdict}\" title=\"{}\">{}</span>",
            escape(note),
            escape(text)
        ))
    }

    /// Text in bold.
    pub(crate) fn bold(text: &str) -> Self {
        Self(format!("<b>{}</b>", escape(text)))
    }

    /// A claim's statement, as mathematics.
    pub(crate) fn statement(claim: &Claim) -> Self {
        Self(math::statement(claim))
    }

    /// The same piece, with small print below it.
    pub fn above(self, small: &str) -> Self {
        Self(format!("{}<small>{}</small>", self.0, escape(small)))
    }

    /// The same piece, followed by another.
    pub fn then(self, next: impl Into<Self>) -> Self {
        Self(self.0 + &next.into().0)
    }
}

impl<T: AsRef<str>> From<T> for Field {
    fn from(text: T) -> Self {
        Self(escape(text.as_ref()))
    }
}

/// An HTML page, written from the top down.
#[derive(Debug)]
pub struct Page(String);

impl Page {
    /// A page with its title.
    pub fn new(title: &str) -> Self {
        Self(format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{0} · stabilab</title>\n<style>\n{1}</style>\n<main>\n<h1>{0}</h1>\n",
            escape(title),
            include_str!("style.css")
        ))
    }

    fn element(&mut self, tag: &str, content: impl Into<Field>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "<{tag}>{}</{tag}>", content.into().0);
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl Into<Field>) {
        self.element("h2", text);
    }

    /// Starts a part of a section.
    pub fn subheading(&mut self, text: impl Into<Field>) {
        self.element("h3", text);
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<Field>) {
        self.element("p", text);
    }

    /// Adds text to be copied.
    pub fn code(&mut self, text: &str) {
        self.element("pre", text);
    }

    /// Adds a list.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl Into<Field>>) {
        self.0 += "<ul>\n";
        items.into_iter().for_each(|item| self.element("li", item));
        self.0 += "</ul>\n";
    }

    /// Adds a table, which scrolls sideways on a narrow screen.
    pub fn table(
        &mut self,
        header: impl IntoIterator<Item = impl Into<Field>>,
        rows: impl IntoIterator<Item = Vec<Field>>,
    ) {
        self.0 += "<div class=\"table\" tabindex=\"0\"><table>\n<tr>";
        header.into_iter().for_each(|name| self.element("th", name));
        for row in rows {
            self.0 += "</tr>\n<tr>";
            row.into_iter().for_each(|field| self.element("td", field));
        }
        self.0 += "</tr>\n</table></div>\n";
    }

    /// Adds figures, whose files are in `figures/`.
    pub fn figures<'a>(&mut self, figures: impl IntoIterator<Item = &'a Drawn>) {
        self.0 += "<div class=\"figures\">\n";
        for figure in figures {
            self.0 += "<figure>\n";
            self.0 += &String::from_utf8_lossy(figure.svg());
            let link = |caption: Field, format: &str| {
                let file = format!("figures/{}.{}", figure.name, format.to_lowercase());
                caption.then(" ").then(Field::link(format, &file))
            };
            let caption =
                ["SVG", "PNG", "PDF", "CSV"].into_iter().fold((&figure.caption).into(), link);
            self.element("figcaption", caption);
            self.0 += "</figure>\n";
        }

        self.0 += "</div>\n";
    }

    /// Adds claims, each as a heading, a statement that scrolls sideways if it must, and a remark.
    pub(crate) fn claims(&mut self, claims: impl IntoIterator<Item = [Field; 3]>) {
        for [heading, statement, remark] in claims {
            self.0 += "<section class=\"claim\">\n";
            self.element("p", heading);
            self.element("div", statement);
            self.element("p", remark);
            self.0 += "</section>\n";
        }
    }

    /// Adds a list of names, each with what it means.
    pub(crate) fn glossary(&mut self, things: &[Explanation]) {
        self.0 += "<dl>\n";
        for thing in things {
            let letter =
                math::letter(thing.name).map(|letter| format!(", {}", math::math(&letter)));
            self.element("dt", Field::from(thing.name).then(Field(letter.unwrap_or_default())));
            let parts = thing
                .parts
                .iter()
                .filter(|(label, _)| ["Formula", "Source"].contains(&label.as_str()));
            self.element(
                "dd",
                parts.fold(Field::from(thing.words), |all, (label, text)| {
                    all.above(&format!("{label}: {text}"))
                }),
            );
        }
        self.0 += "</dl>\n";
    }

    /// Adds what `fill` writes, folded away under a summary unless `open`.
    pub(crate) fn folded(&mut self, summary: &str, open: bool, fill: impl FnOnce(&mut Self)) {
        self.0 += if open { "<details open>" } else { "<details>" };
        self.element("summary", summary);
        fill(self);
        self.0 += "</details>\n";
    }

    /// The file.
    pub fn finish(self) -> String {
        self.0 + "</main>\n</html>\n"
    }
}
