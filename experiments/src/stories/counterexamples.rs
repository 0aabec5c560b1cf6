//! Each statement that fails as printed, beside its corrected form.

use itertools::Itertools;
use stabilab_bounds::{Form, Judgement, Reason, Verdict};
use stabilab_report::{
    Axis, Figure, Mark, Point, Series, at_most, brief, measured_in_words, tally,
};
use stabilab_study::Error;

use super::parts::judgement;
use crate::experiment::{Outcomes, Story, Table, header, needed};

/// Why each statement fails, from the gravest kind. This is a reading of the paper, which
/// `docs/claims.md` argues; the runs show only that they fail.
const CAUSES: [(&str, &[&str]); 4] = [
    (
        "an error in the argument",
        &["anti-distillation-beta", "anti-distillation", "bagging-count", "prop18"],
    ),
    ("a missing condition", &["thm6"]),
    ("a misprint", &["bagging-beta", "lemma8"]),
    ("our reading of an appendix that gives no formula", &["weak-stability"]),
];

/// A printed statement in a cell that refutes it, and its corrected form there.
struct Failure<'a> {
    cause: &'static str,
    printed: &'a Judgement,
    corrected: &'a Judgement,
}

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let failures = failures(outcomes)?;
    let by_cause = failures.iter().chunk_by(|failure| failure.cause);
    let mut causes = by_cause.into_iter().map(|(cause, own)| {
        format!("Through {cause}: {}.", own.map(|failure| &failure.printed.title).join("; "))
    });

    let findings = vec![
        format!(
            "The runs refute {} statements of this version of the manuscript. {}",
            failures.len(),
            causes.join(" ")
        ),
        format!(
            "On the same examples, the verdicts on their corrected forms are: {}.",
            tally(failures.iter().map(|failure| failure.corrected))
        ),
    ];

    let table = Table {
        caption: "Each statement on its counterexample.".to_owned(),
        header: header([
            "statement",
            "id",
            "fails through",
            "the run gives",
            "it allows at most",
            "the corrected form",
        ]),
        rows: failures.iter().map(row).try_collect()?,
    };

    Ok(Story {
        findings,
        tables: vec![table],
        figures: vec![figure(&failures)],
        ..Story::default()
    })
}

fn failures(outcomes: &Outcomes) -> Result<Vec<Failure<'_>>, Error> {
    let refuted = outcomes.all.iter().flat_map(|outcome| outcome.findings.refuted()).collect_vec();
    let mut failures = Vec::new();
    for (cause, ids) in CAUSES {
        for id in ids {
            // The last cell of the bagging study is the one where only the misprint matters.
            let found =
                refuted.iter().rfind(|(_, row)| row.claim == *id && row.form == Form::Printed);
            if let Some(&(cell, printed)) = found {
                failures.push(Failure {
                    cause,
                    printed,
                    corrected: judgement(cell, id, Form::Corrected)?,
                });
            }
        }
    }
    Ok(failures)
}

fn row(&Failure { cause, printed, corrected }: &Failure<'_>) -> Result<Vec<String>, Error> {
    let sides =
        |row: &Judgement| needed(row.measured.zip(row.bound.map(|bound| bound.high)), &row.claim);
    let (measured, bound) = sides(printed)?;
    let (again, repaired) = sides(corrected)?;

    let repair = match corrected.verdict {
        _ if corrected.reasons.contains(&Reason::MayAlwaysFail) => {
            "vacuous: it may fail with probability 1".to_owned()
        }
        Verdict::Vacuous => format!("vacuous: its bound is {}", brief(repaired)),
        verdict => format!("{}: {} against {}", verdict.name(), brief(again), at_most(repaired)),
    };

    Ok(vec![
        printed.title.clone(),
        printed.claim.clone(),
        cause.to_owned(),
        measured_in_words(printed, measured),
        at_most(bound),
        repair,
    ])
}

/// The bound over what was measured. A vacuous form makes no promise, so it has none.
fn ratio(row: &Judgement) -> Option<f64> {
    let measured =
        row.measured.filter(|&measured| measured > 0.0 && row.verdict != Verdict::Vacuous);
    Some(row.bound?.high / measured?)
}

fn figure(failures: &[Failure<'_>]) -> Figure {
    let points = |form: for<'a> fn(&Failure<'a>) -> &'a Judgement| {
        let each = failures.iter().enumerate();
        each.filter_map(|(x, failure)| Some(Point::new(x as f64, ratio(form(failure))?)))
            .collect_vec()
    };
    let names = failures.iter().map(|Failure { printed, corrected, .. }| match ratio(corrected) {
        Some(_) => printed.title.clone(),
        None => format!("{} (corrected: {})", printed.title, corrected.verdict.name()),
    });

    Figure::new("counterexamples", "The refuted statements, as printed and corrected", Axis::categories(names), Axis::linear("bound over what was measured"))
        .with(Series::new("as printed", Mark::Points, points(|failure| failure.printed)).coloured(1))
        .with(Series::new("corrected", Mark::Points, points(|failure| failure.corrected)).coloured(0))
        .with_rule(1.0, "what was measured")
        .with_caption(
            "Each bound is drawn at its upper end, and one to the left of the line is exceeded. A corrected form \
             has no point if it is vacuous on the example, or if its left side is 0; its label gives its verdict.",
        )
}
