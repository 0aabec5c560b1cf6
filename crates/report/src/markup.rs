//! A table of plain text, written for LaTeX or for Markdown.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use stabilab_store::Output;
use stabilab_study::Error;

const LATEX_MARK: &str = "% Written by stabilab.";
const MARKDOWN_MARK: &str = "<!-- Written by stabilab. -->";
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
/// The signs that we write and that plain LaTeX does not read.
const SIGNS: [(char, &str); 19] = [
    ('Ψ', r"\Psi"),
    ('Δ', r"\Delta"),
    ('β', r"\beta"),
    ('γ', r"\gamma"),
    ('δ', r"\delta"),
    ('λ', r"\lambda"),
    ('μ', r"\mu"),
    ('σ', r"\sigma"),
    ('χ', r"\chi"),
    ('±', r"\pm"),
    ('×', r"\times"),
    ('−', "-"),
    ('≤', r"\le"),
    ('∞', r"\infty"),
    ('…', r"\ldots"),
    ('<', "<"),
    ('>', ">"),
    ('|', "|"),
    ('\\', r"\backslash"),
];

#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// How to read it.
    pub(crate) note: String,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub(crate) enum Row {
    /// Says what the rows below it share.
    Heading(String),
    Fields(Vec<String>),
}

/// The name and the mark of the two files of the table with this stem.
fn files(stem: &str) -> [(String, &'static str); 2] {
    [(format!("{stem}.tex"), LATEX_MARK), (format!("{stem}.md"), MARKDOWN_MARK)]
}

/// Refuses if a file of the user's stands where a table would.
pub(crate) fn check_table(folder: &Path, stem: &str) -> Result<(), Error> {
    files(stem).iter().try_for_each(|(name, mark)| Output::new(name, mark).check(folder).map(drop))
}

/// The files of a table that are there, and ours.
pub(crate) fn table_files(folder: &Path, stem: &str) -> Vec<PathBuf> {
    files(stem).iter().filter_map(|(name, mark)| Output::new(name, mark).written(folder)).collect()
}

/// Writes a table's files, or with no table deletes them.
pub(crate) fn write_table(folder: &Path, stem: &str, table: Option<&Table>) -> Result<(), Error> {
    let texts = [table.map(Table::latex), table.map(Table::markdown)];
    files(stem).iter().zip(texts).try_for_each(|((name, mark), text)| {
        let output = Output::new(name, mark);
        text.map_or_else(|| output.remove(folder), |text| output.write(folder, text))
    })
}

impl Table {
    fn latex(&self) -> String {
        let columns = self.header.len();
        let line = |fields: &[String]| fields.iter().map(|field| latex(field)).join(" & ");
        let mut rows = self.rows.iter().map(|row| match row {
            Row::Heading(text) => {
                format!(
                    "\\addlinespace\\multicolumn{{{columns}}}{{l}}{{\\textit{{{}}}}} \\\\",
                    latex(text)
                )
            }
            Row::Fields(fields) => format!("{} \\\\", line(fields)),
        });

        format!(
            "{LATEX_MARK} It needs \\usepackage{{booktabs}}.\n% {}\n\\begin{{tabular}}{{{}}}\n\\toprule\n\
             {} \\\\\n\\midrule\n{}\n\\bottomrule\n\\end{{tabular}}\n",
            latex(&self.note),
            "l".repeat(columns),
            line(&self.header),
            rows.join("\n")
        )
    }

    fn markdown(&self) -> String {
        let line = |fields: &[String]| fields.iter().map(|field| markdown(field)).join(" | ");
        let mut rows = self.rows.iter().map(|row| match row {
            Row::Heading(text) => {
                format!("| *{}* |{}", markdown(text), " |".repeat(self.header.len() - 1))
            }
            Row::Fields(fields) => format!("| {} |", line(fields)),
        });

        let rule = "---|".repeat(self.header.len());
        format!(
            "{MARKDOWN_MARK}\n\n| {} |\n|{rule}\n{}\n\n{}\n",
            line(&self.header),
            rows.join("\n"),
            markdown(&self.note)
        )
    }
}

fn latex(text: &str) -> String {
    let letter = |c: char| match SIGNS.iter().find(|(sign, _)| *sign == c) {
        Some((_, command)) => format!("${command}$"),
        None => match c {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
            '^' | '~' => format!("\\{c}{{}}"),
            // After the end of a row these would be read as its options, and the rest join into other signs.
            '[' | '*' | '`' => format!("{{{c}}}"),
            '"' => "\\texttt{\"}".to_owned(),
            '–' => "--".to_owned(),
            _ if c.is_control() => " ".to_owned(),
            _ if c.is_ascii() || c == '§' || (('À'..='ÿ').contains(&c) && !"ÐðÞþ".contains(c)) => {
                c.to_string()
            }
            // LaTeX's own fonts lack it, and would stop at it.
            _ => format!("{{[}}U+{:04X}]", u32::from(c)),
        },
    };

    let raised = |c: char| SUPERSCRIPTS.chars().position(|known| known == c);
    let runs = text.chars().chunk_by(|&c| raised(c).is_some());
    let run = |(is_raised, run): (bool, Vec<char>)| {
        if is_raised {
            let digits =
                run.into_iter().filter_map(raised).map(|index| b"0123456789-"[index] as char);
            format!("$^{{{}}}$", digits.collect::<String>())
        } else {
            run.into_iter().map(letter).collect()
        }
    };

    runs.into_iter().map(|(is_raised, letters)| run((is_raised, letters.collect()))).collect()
}

fn markdown(text: &str) -> String {
    let letter = |c: char| match c {
        _ if "\\`*_[]<>|&~$!".contains(c) => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.trim().chars().map(letter).collect()
}
