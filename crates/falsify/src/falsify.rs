//! A whole search, from the claim's name to the files of its instance.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use stabilab_bounds::{Claim, Judgement, NeededConstant, ledger};
use stabilab_engine::{Observer, evaluate, pool};
use stabilab_study::{Error, Extensions, Plan, Study, canonical, nearest};

use crate::assess::{Assessed, assess_within};
use crate::bench::Bench;
use crate::candidate::{Candidate, Rows};
use crate::question::Question;
use crate::search::Search;
use crate::shrink::shrink;
use crate::template::Template;
use crate::{Effort, Tally, files};

/// What to search for, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FalsifyOptions {
    /// The id of a claim of the ledger or of the study.
    pub claim: String,
    /// Its form; by default the first, which is the printed one where there are two.
    pub form: Option<String>,
    /// Whether to search every built-in family and learner, and arbitrary families, besides the study's.
    pub any_family: bool,
    /// When to give up.
    pub effort: Effort,
    /// Settings that stay as the study has them, by dotted key.
    pub keep: Vec<String>,
    /// The seed of the search; by default the study's.
    pub seed: Option<u64>,
    /// The folder for the instance's study and table.
    pub out: PathBuf,
    /// How many threads; by default, one for each core.
    pub threads: Option<usize>,
    /// Once set, the search ends early.
    pub stop: Arc<AtomicBool>,
}

impl FalsifyOptions {
    /// How many candidates a search tries unless told otherwise.
    pub const fn usual_candidates(any_family: bool) -> usize {
        if any_family { 10_000 } else { 2000 }
    }

    /// The usual search against `claim`, written into `out`.
    pub fn new(claim: impl Into<String>, out: impl Into<PathBuf>) -> Self {
        Self {
            claim: claim.into(),
            form: None,
            any_family: false,
            effort: Effort::Candidates(Self::usual_candidates(false)),
            keep: Vec::new(),
            seed: None,
            out: out.into(),
            threads: None,
            stop: Arc::default(),
        }
    }
}

/// How a search ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Falsification {
    /// The claim that was tried.
    pub claim: Claim,
    /// How many kinds of family, learner and loss it was tried on.
    pub kinds: usize,
    /// What became of the candidates.
    pub tally: Tally,
    /// Whether `instance` is a counterexample.
    pub refuted: bool,
    /// The counterexample, or else the tightest instance with both sides above 0.01. With a free
    /// constant, it is the instance that asks most of that.
    pub instance: Option<Instance>,
}

/// An instance that has been written, and judged again from its files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// Its study file.
    pub study: PathBuf,
    /// Its rows, as CSV; empty if they are generated.
    pub table: String,
    /// The files of its family, as CSV by name.
    pub family_files: BTreeMap<String, String>,
    /// The kinds of its generator, family, learners and loss.
    pub kinds: Vec<String>,
    /// Its sample size.
    pub m: usize,
    /// The value of each setting that was varied, by dotted key.
    pub settings: Vec<(String, f64)>,
    /// The claim's verdict on it.
    pub judgement: Judgement,
    /// A smaller m, and the free constant that the same instance needs there.
    pub needed_earlier: Option<(usize, NeededConstant)>,
}

/// Searches for a counterexample, and writes it or the tightest instance into `options.out`.
/// The result depends on the seed and the number of candidates, and not on the threads.
pub fn falsify(
    study: &Study,
    extensions: &Extensions,
    options: &FalsifyOptions,
    observer: &dyn Observer,
) -> Result<Falsification, Error> {
    let pool = pool(options.threads)?;
    let mut all = study.cells(extensions)?;
    if let Some(cell) = all.plan.cells.iter().find(|cell| !cell.nature.design.is_independent) {
        let noun = cell.nature.design.noun;
        let cause = format!(
            "falsify needs independent draws from a known population, which {noun} does not make"
        );
        return Err(Error::Input(format!("{cause}; remove `sampling`")));
    }

    let claim = choose_claim(study, &all.plan, options)?;
    let bench = Bench::new(study, claim, extensions);
    let question = Question { study, bench: &bench, keep: &options.keep };
    let templates = question.templates(&mut all, options.any_family)?;

    if templates.is_empty() {
        return Err(Error::Input(if all.plan.data.is_empty() {
            "falsify searches populations, so it needs a study with [data] and [family]".into()
        } else {
            format!("`{}` is about no family under this study's loss", claim.id)
        }));
    }

    files::check(&options.out, study, &templates)?;

    let mut search = Search::new(&templates, options.seed.unwrap_or(all.plan.cells[0].seed()));
    pool.install(|| {
        search.run(options.effort, &options.stop, observer)?;
        observer.stage("shrinking");
        let refuted = search.find.is_some();
        let tally = search.tally;
        let instance = search.find.or(search.tightest).map(|best| {
            let template = &templates[best.candidate.template];
            publish(template, &simplest_like(template, best)?, extensions, options)
        });
        Ok(Falsification {
            claim: claim.clone(),
            kinds: templates.len(),
            tally,
            refuted,
            instance: instance.transpose()?,
        })
    })
}

fn choose_claim<'a>(
    study: &'a Study,
    plan: &Plan,
    options: &FalsifyOptions,
) -> Result<&'a Claim, Error> {
    let (all, id): (Vec<&Claim>, _) =
        (study.own_claims().chain(ledger()).collect(), &options.claim);
    let named = |spelled: &dyn Fn(&str) -> String| -> Vec<&Claim> {
        all.iter().copied().filter(|claim| spelled(&claim.id) == spelled(id)).collect()
    };
    let forms = Some(named(&str::to_owned)).filter(|exact| !exact.is_empty());
    let forms = forms.unwrap_or_else(|| named(&canonical));
    let is_about = |claim: &Claim| plan.cells.iter().any(|cell| claim.is_about(&cell.traits));
    let wanted = |claim: &&&Claim| {
        options.form.as_ref().is_none_or(|form| canonical(form) == claim.form.name())
    };

    Err(Error::Input(match (forms.iter().find(wanted), &options.form) {
        (None, Some(form)) if !forms.is_empty() => {
            let advice = nearest(form, forms.iter().map(|claim| claim.form.name()));
            format!("`{id}` has no form `{form}`; {advice}")
        }
        (None, _) => {
            let ids = all.iter().filter(|claim| is_about(claim)).map(|claim| claim.id.as_str());
            format!("there is no claim `{id}`; {}", nearest(id, ids))
        }
        (Some(claim), _) if !is_about(claim) && !options.any_family => format!(
            "`{id}` is not about this study's family and loss; \
             `stabilab claims` says what each claim is about"
        ),
        (Some(claim), _) => return Ok(claim),
    }))
}

/// Shrinks a find while its violation stays visible, and a tight instance while it stays tight.
fn simplest_like(template: &Template<'_>, best: Assessed) -> Result<Assessed, Error> {
    let excess = best.excess();
    let tightness = best.tightness();
    shrink(template, best, |other| match tightness {
        Some(tightness) => other.tightness() >= Some(0.999 * tightness),
        None => other.is_find && (excess <= 0.0 || other.excess() >= (excess / 2.0).min(0.01)),
    })
}

/// Writes the instance, and judges it again as `stabilab run` will.
fn publish(
    template: &Template<'_>,
    Assessed { candidate, judgement, is_find, .. }: &Assessed,
    extensions: &Extensions,
    options: &FalsifyOptions,
) -> Result<Instance, Error> {
    let what = if *is_find { "counterexample" } else { "tightest" };
    files::write(&options.out, template, candidate, what)?;
    let study = options.out.join(files::STUDY);
    let mut extensions = extensions.clone();
    extensions.data = None;
    let cell = evaluate(&Study::open(&study)?, &extensions)?.remove(0);
    let key = |row: &Judgement| (row.claim.clone(), row.form, row.verdict);

    let Some(again) = cell.judgements.iter().find(|row| key(row) == key(judgement)) else {
        return Err(Error::Failed(format!(
            "{} does not replay to `{}`; this is a bug in stabilab, so please report it",
            study.display(),
            judgement.verdict.name()
        )));
    };

    let value = |key: &str| cell.plan.number(key).or(cell.plan.settings.get(key));
    let keys = ["data.size", "data.dimension", "data.noise"]
        .into_iter()
        .chain(template.varied.iter().map(|setting| &*setting.key));
    let settings = keys.filter_map(|key| Some((key.to_owned(), value(key)?)));
    let kinds = cell.plan.resolved.iter().filter(|(key, _)| {
        let is_kind = [".kind", ".class", ".map"].iter().any(|end| key.ends_with(end));
        is_kind && (candidate.rows().is_none() || !key.starts_with("data."))
    });

    Ok(Instance {
        kinds: kinds.map(|(_, kind)| kind.to_string()).collect(),
        study,
        table: candidate.rows().map_or(String::new(), Rows::table),
        family_files: template.family_files(candidate),
        m: candidate.m,
        settings: settings.collect(),
        judgement: again.clone(),
        needed_earlier: needed_earlier(template, candidate)?,
    })
}

/// At a quarter of its m, which shows whether the constant has settled.
fn needed_earlier(
    template: &Template<'_>,
    candidate: &Candidate,
) -> Result<Option<(usize, NeededConstant)>, Error> {
    let m = candidate.m / 4;
    if m == 0 || !template.bench.claim.has_free_constant() {
        return Ok(None);
    }
    let earlier = assess_within(template, Candidate { m, ..candidate.clone() }, f64::INFINITY)?;
    Ok(earlier.and_then(|earlier| Some((m, earlier.judgement.needed_constant?))))
}
