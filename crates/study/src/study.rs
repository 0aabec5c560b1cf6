//! Parses a study file. What differs from cell to cell goes into its [`Study::specs`].

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use stabilab_bounds::{Claim, ledger};
use stabilab_estimator::measurements::Reported;
use stabilab_estimator::{Mode, Quantity};
use stabilab_settings::{Key, Node, Read, Section, Span};

use crate::analyses::ANALYSES;
use crate::family_files::FILE_KEYS;
use crate::figures::{FIGURE, FigureSpec, read_figures};
use crate::keys::{M, MODE, PRECISION, TRIALS};
use crate::reported::{QUANTITIES, read_reported};
use crate::sampling::{SAMPLING, parse_design};
use crate::source::Source;
use crate::sweep::{SWEEP, Sweep};
use crate::{Analysis, CellSpec, Error, claims, data, to_toml};

const MOST_BYTES: u64 = 4 << 20;
/// A study file that an earlier release wrote may hold this key, which now means nothing.
const RETIRED_KEY: &str = "edition";
const FIXED_KEYS: &[&str] = &[
    "name",
    "trials",
    "m",
    "mode",
    "measure",
    "verify",
    "search",
    "precision",
    "sweep",
    "claim",
    FIGURE,
    QUANTITIES,
];
const SWEPT_KEYS: &[&str] = &[
    "data",
    "loss",
    "sampling",
    "scaling",
    "delta",
    "seed",
    "swaps",
    "sigmas",
    "posteriors",
    "randomness",
    "parameters",
];

/// Every key at the top of a file. Those after the fixed ones can be swept.
pub(crate) static TOP_KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let tables: Vec<&str> = ANALYSES.iter().map(|analysis| analysis.table.name).collect();
    [FIXED_KEYS, &tables, SWEPT_KEYS].concat()
});

/// A study file that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Study {
    /// Its name.
    pub name: String,
    /// Trials for each cell; with `precision`, the most.
    pub trials: usize,
    /// The relative standard error of `gap_sup` that picks the number of trials.
    pub precision: Option<f64>,
    /// Its sampling design.
    pub mode: Mode,
    /// Whether worst cases are searched for.
    pub search: bool,
    /// The quantities that it measures by default, if it is a stored run's and so has its own.
    pub defaults: Option<Vec<String>>,
    /// What kind of study it is.
    pub analysis: &'static Analysis,
    pub(crate) root: Node,
    /// They are parsed when first wanted, since a program may yet complete the document.
    pub(crate) specs: OnceLock<Arc<[CellSpec]>>,
    pub(crate) sizes: Vec<usize>,
    pub(crate) measure: Option<Vec<String>>,
    pub(crate) verify: Vec<(String, Span)>,
    pub(crate) claims: Vec<(Claim, Span)>,
    pub(crate) reported: Vec<(&'static Reported, Span)>,
    /// Those of its `[[figure]]` tables. What they name is measured.
    pub(crate) figures: Vec<FigureSpec>,
    /// Those that were asked of its stored run. They have no say in what is measured.
    pub(crate) plots: Vec<FigureSpec>,
    pub(crate) sweep: Sweep,
    pub(crate) source: Source,
}

impl Study {
    /// Reads the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::parse(&read_text(path)?, path)
    }

    /// All that the file at `path` says, for a program to complete. Only its syntax is checked.
    pub fn document_at(path: &Path) -> Result<Node, Error> {
        let source = Source::new(&read_text(path)?, path);
        source.parse().map_err(|fault| source.error(fault))
    }

    /// Reads `text` as if it were the file at `path`, which need not exist.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let source = Source::new(text, path);
        source
            .parse()
            .and_then(|root| Self::read(&source, root))
            .map_err(|fault| source.error(fault))
    }

    fn read(source: &Source, mut root: Node) -> Read<Self> {
        root.remove(RETIRED_KEY);
        let top = Section::top(&root, &TOP_KEYS);
        top.allow(TOP_KEYS.iter().copied())?;
        let stem = source.path.file_stem().map_or("study".into(), |stem| stem.to_string_lossy());

        let sizes = read_sizes(&top)?;
        let sweep = Sweep::read(&top, sizes.len(), &TOP_KEYS[FIXED_KEYS.len()..])?;
        let has = |table: &str| {
            root.get(table).is_some()
                || sweep.keys().any(|key| key.split('.').next() == Some(table))
        };
        let analysis =
            ANALYSES.iter().rfind(|analysis| has(analysis.table.name)).unwrap_or(&ANALYSES[0]);
        let reported = read_reported(&top)?;
        let quantities = analysis.quantities().chain(reported.iter().map(|(of, _)| &of.quantity));
        let quantities: Vec<&str> = quantities.map(|quantity| quantity.name).collect();
        let measure = read_names(&top, "measure", &quantities)?;
        let ids: Vec<&str> = ledger().iter().map(|claim| claim.id.as_str()).collect();

        // A search repeats rows, which those who ask for a holdout want to avoid.
        let may_hold_out =
            has(SAMPLING) && (root.get(SAMPLING).is_none() || !parse_design(&top)?.is_independent);
        let searches = analysis.uses("search") && !may_hold_out;

        let claims = claims::read_user_claims(&top)?;
        let own_ids = claims.iter().map(|(claim, _)| claim.id.as_str());
        let all_ids: Vec<&str> = own_ids.chain(ids.iter().copied()).collect();
        let swept: Vec<&str> = sweep.keys().collect();
        let figures = read_figures(&top, &swept, &all_ids)?;

        let study = Self {
            name: top.text("name")?.unwrap_or(stem.into_owned()),
            trials: top.constant(TRIALS)? as usize,
            precision: root.get(PRECISION.name).map(|_| top.constant(PRECISION)).transpose()?,
            mode: if top.choice(MODE)? == MODE.default {
                Mode::MonteCarlo
            } else {
                Mode::Exhaustive
            },
            search: top.flag("search")?.unwrap_or(searches),
            defaults: None,
            analysis,
            measure: measure.map(|named| named.into_iter().map(|(name, _)| name).collect()),
            verify: read_names(&top, "verify", &ids)?.unwrap_or_default(),
            claims,
            reported,
            figures,
            plots: Vec::new(),
            sweep,
            sizes,
            source: source.clone(),
            root: root.clone(),
            specs: OnceLock::new(),
        };

        study.check(&top).map(|()| study)
    }

    /// Refuses keys that are each sound, and do not go together.
    fn check(&self, top: &Section<'_>) -> Read<()> {
        if self.mode == Mode::Exhaustive && self.precision.is_some() {
            let cause = "an exhaustive study has no sampling error";
            return Err(top.fault("precision", cause, "remove `precision`"));
        }

        if !self.reported.is_empty() && !self.analysis.uses("data") {
            let cause = format!("{} has no learner to report a quantity", self.analysis.noun);
            return Err(top.fault(QUANTITIES, cause, "remove `quantities`"));
        }

        let asked = [self.verify.len(), self.claims.len(), self.reported.len(), self.figures.len()];
        let is_idle = asked == [0; 4];
        if is_idle && self.measure.as_ref().is_some_and(Vec::is_empty) {
            let first = self.analysis.quantities().next().map_or("", |quantity| quantity.name);
            let fix = format!("list a quantity, such as \"{first}\", or remove `measure`");
            return Err(top.fault("measure", "there is nothing to measure", fix));
        }
        Ok(())
    }

    /// One spec for each combination of swept values.
    pub fn specs(&self) -> Result<&[CellSpec], Error> {
        if let Some(specs) = self.specs.get() {
            return Ok(specs);
        }

        let parse = |line: usize| {
            let (document, swept) = self.sweep.line(&self.root, line)?;
            let top = Section::top(&document, &TOP_KEYS);
            CellSpec::parse(&top, self.analysis.table, |key| self.analysis.uses(key), swept)
        };
        let specs: Read<_> = (0..self.sweep.line_count()).map(parse).collect();
        let specs = specs.map_err(|fault| self.source.error(fault))?;
        Ok(self.specs.get_or_init(|| specs))
    }

    /// All that its file says.
    pub fn document(&self) -> &Node {
        &self.root
    }

    /// Changes a dotted key that can be swept, as if the file had said so.
    pub fn set(&mut self, key: &str, value: Node) -> Read<()> {
        self.specs = OnceLock::new();
        self.root.set(key, &(0..0), value)
    }

    /// A study in this mode that measures only what one claim needs. Its cells are those that
    /// [`cell`](Self::cell) is asked for.
    pub fn only_about(&self, claim: &Claim, mode: Mode) -> Self {
        let own: Vec<_> =
            self.claims.iter().filter(|(own, _)| own.id == claim.id).cloned().collect();
        let verify = if own.is_empty() { vec![(claim.id.clone(), 0..0)] } else { Vec::new() };
        let is_needed = |(of, _): &&(&Reported, Span)| claim.needs(&of.quantity);

        Self {
            mode,
            precision: None,
            defaults: None,
            measure: Some(Vec::new()),
            verify,
            claims: own,
            reported: self.reported.iter().filter(is_needed).cloned().collect(),
            figures: Vec::new(),
            ..self.clone()
        }
    }

    /// The claims of its `[[claim]]` tables.
    pub fn own_claims(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().map(|(claim, _)| claim)
    }

    /// The quantities that its learner reports. Each is always measured.
    pub fn reported(&self) -> impl Iterator<Item = &'static Quantity> {
        self.reported.iter().map(|&(reported, _)| &reported.quantity)
    }

    /// Every quantity that it could measure.
    pub(crate) fn quantities(&self) -> impl Iterator<Item = &'static Quantity> {
        self.analysis.quantities().chain(self.reported())
    }

    /// The figures that its user has asked for.
    pub fn figures(&self) -> impl Iterator<Item = &FigureSpec> {
        self.figures.iter().chain(&self.plots)
    }

    /// The name, made safe as one component of a path.
    pub fn folder_name(&self) -> String {
        let safe = |c: char| if c.is_control() || "/\\:*?\"<>|".contains(c) { '-' } else { c };
        let name: String = self.name.trim().trim_matches('.').chars().map(safe).take(60).collect();
        if name.is_empty() { "study".to_owned() } else { name }
    }

    /// The keys that the study sweeps.
    pub fn swept_keys(&self) -> Vec<String> {
        self.sweep.keys().map(str::to_owned).collect()
    }

    /// Puts the axes of its sweep in another order, given as their present places.
    pub fn reorder_sweep(&mut self, order: &[usize]) {
        self.specs = OnceLock::new();
        self.sweep.reorder(order);
    }

    /// Whether a text has no comment and no layout of its own, as [`resolved`](Self::resolved)
    /// writes it.
    pub fn is_as_resolved(text: &str) -> bool {
        let is_unchanged = |table: toml::Table| table.to_string() == text || written(table) == text;
        text.parse().is_ok_and(is_unchanged)
    }

    /// The study as a file that runs from any folder: with full paths and the defaults spelled out.
    pub fn resolved(&self) -> String {
        let count = |count: usize| toml::Value::Integer(count as i64);
        let mut table = toml::Table::from_iter(
            [
                ("name", self.name.as_str().into()),
                ("seed", count(0)),
                ("trials", count(self.trials)),
                ("m", toml::Value::Array(self.sizes.iter().map(|&m| count(m)).collect())),
                ("delta", 0.05.into()),
                ("mode", self.mode.name().into()),
                ("swaps", count(16)),
                ("sigmas", count(16)),
                ("search", self.search.into()),
            ]
            .map(|(key, value)| (key.to_owned(), value)),
        );

        table.retain(|key, _| self.analysis.uses(key) || ["mode", "search"].contains(&key));
        table.extend(self.precision.map(|precision| ("precision".to_owned(), precision.into())));

        // A program may have changed these since the file was read.
        let fields = ["name", "trials", "m", "mode", "search", "precision"];
        for entry in
            self.root.entries().iter().filter(|entry| !fields.contains(&entry.key.as_str()))
        {
            let mut value =
                if entry.key == SWEEP { self.sweep.to_toml() } else { to_toml(&entry.node) };
            anchor_paths(&entry.key, &mut value, self.source.folder());
            table.insert(entry.key.clone(), value);
        }
        written(table)
    }
}

fn read_text(path: &Path) -> Result<String, Error> {
    let advice = "a study is a short TOML file, which names its data under [data]";
    let bytes = data::read_up_to(path, MOST_BYTES, advice)?;
    Ok(stabilab_table::decode(&bytes, None).0.to_string())
}

/// A study's text. Each axis of its sweep gets one line, as TOML's own layout would move those that
/// list tables to the end, and their order is that of the cells.
fn written(mut table: toml::Table) -> String {
    let sweep = table.remove(SWEEP);
    let Some(toml::Value::Table(axes)) = sweep else { return table.to_string() };
    let line =
        |(key, values): (String, toml::Value)| format!("{} = {values}\n", toml::Value::from(key));
    format!("{table}\n[{SWEEP}]\n{}", axes.into_iter().map(line).collect::<String>())
}

/// The list at `key`, whose items are among the `choices`, each with its place.
fn read_names(top: &Section<'_>, key: &str, choices: &[&str]) -> Read<Option<Vec<(String, Span)>>> {
    let named = |node: &Node| {
        let name = top.choose(Key::choice(key, choices, ""), node)?;
        Ok((name.to_owned(), node.span.clone()))
    };
    top.get(key).map(|list| list.items().iter().map(named).collect()).transpose()
}

fn read_sizes(top: &Section<'_>) -> Read<Vec<usize>> {
    let listed = top.require("m", "m = [50, 100, 200]")?;
    let size = |node: &Node| Ok(top.check(M, node)? as usize);
    let mut sizes: Vec<usize> = listed.items().iter().map(size).collect::<Read<_>>()?;
    sizes.sort_unstable();
    if sizes.is_empty() || sizes.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(listed.fault("`m` is empty or repeats a size", "list each sample size once"));
    }
    Ok(sizes)
}

fn is_path(key: &str) -> bool {
    key == "data.path" || key.strip_prefix("family.").is_some_and(|key| FILE_KEYS.contains(&key))
}

/// Makes each file's path absolute, in its table or in a sweep.
fn anchor_paths(key: &str, value: &mut toml::Value, folder: &Path) {
    match value {
        toml::Value::String(path) if is_path(key.trim_start_matches("sweep.")) => {
            let full = folder.join(&*path);
            let full = full.canonicalize().or_else(|_| std::path::absolute(&full)).unwrap_or(full);
            *path = full.to_string_lossy().into_owned();
        }
        toml::Value::Array(items) => {
            items.iter_mut().for_each(|item| anchor_paths(key, item, folder))
        }
        toml::Value::Table(table) => {
            table
                .iter_mut()
                .for_each(|(inner, item)| anchor_paths(&format!("{key}.{inner}"), item, folder));
        }
        _ => {}
    }
}
