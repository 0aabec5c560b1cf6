//! Which theory comes nearest the gap of the Gibbs posterior.

use itertools::Itertools;
use stabilab_bounds::Bounded;
use stabilab_findings::{CellFindings, Findings, Ranked};
use stabilab_report::{
    at_most, brief, claim_name, counted, least_bounds, place, ranking_key, ranking_table, setting,
    subject_in_words,
};
use stabilab_study::Error;

use crate::experiment::{Outcomes, Story, Table};

/// A bound further than this from the truth is said not to come near it.
const NEAR: f64 = 3.0;

type Entry<'a> = (&'a CellFindings, &'a Ranked);

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let all = &outcomes.of("atlas")?.findings;
    let subjects = [Bounded::MeanGap, Bounded::GapTail];
    let least = |bounded, is_from_one_sample: bool| {
        let of_cell =
            |cell| Some((cell, least_bounds(cell, bounded)[usize::from(is_from_one_sample)]?));
        all.cells.iter().filter_map(of_cell).collect_vec()
    };

    let overall = subjects.map(|bounded| {
        let winners = winners(all, &least(bounded, false));
        format!("The least bound on the {} comes from {winners}.", subject_in_words(bounded))
    });
    let is_certificate = |(_, ranked): &Entry<'_>| ranked.standing.is_from_one_sample;
    let all_least = subjects.iter().flat_map(|&bounded| least(bounded, false));
    let caveat = match all_least.filter(is_certificate).count() {
        0 => "Each of these needs the population.".to_owned(),
        count => format!("One real sample could compute {count} of these."),
    };

    let certificates = subjects.map(|bounded| {
        let own = least(bounded, true);
        format!(
            "Of the bounds on the {} that one real sample could compute, the least comes from {}. {}",
            subject_in_words(bounded),
            winners(all, &own),
            where_none_is_near(all, &own)
        )
    });

    let mut findings = vec![format!("{} {caveat}", overall.join(" "))];
    findings.extend(certificates);
    findings.extend(subjects.map(|bounded| by_theory(all, bounded)));

    let (header, rows) = ranking_table(all, &all.cells.iter().collect_vec());
    let table = Table { caption: ranking_key(), header, rows };
    Ok(Story { findings, tables: vec![table], ..Story::default() })
}

/// From the least of some ratios to the greatest.
fn span<'a>(entries: impl Iterator<Item = &'a Entry<'a>>) -> String {
    let ratios = entries.filter_map(|(_, ranked)| Some(ranked.ratio()?.value));
    match ratios.minmax_by(f64::total_cmp).into_option() {
        Some((least, most)) if least < most => {
            format!("{} to {} times the truth", brief(least), at_most(most))
        }
        Some((only, _)) => format!("{} times the truth", brief(only)),
        None => "against a truth of 0".to_owned(),
    }
}

/// Which theory has the least bound in which cells.
fn winners(all: &Findings, least: &[Entry<'_>]) -> String {
    let describe = |theory: &str| {
        let own = least.iter().filter(|(_, ranked)| ranked.theory() == theory).collect_vec();
        let names = own.iter().map(|(cell, ranked)| claim_name(cell.judgement_of(ranked)));
        format!(
            "{theory} ({}) {}, with {}",
            names.unique().join(" or "),
            places(all, &own),
            span(own.iter().copied())
        )
    };
    let theories = least.iter().map(|(_, ranked)| ranked.theory()).unique();
    theories.map(describe).join("; and from ")
}

/// Where some entries are. A setting stands for its cells if they are all among them.
fn places(all: &Findings, entries: &[&Entry<'_>]) -> String {
    if entries.len() == all.cells.len() {
        return format!("in all {}", counted(entries.len(), "cell"));
    }

    let name = |(cell, _): &&Entry<'_>| {
        let is_in_line = |other: &CellFindings| other.plan.line == cell.plan.line;
        let listed = entries.iter().filter(|(other, _)| is_in_line(other)).count();
        let is_whole = listed == all.cells.iter().filter(|other| is_in_line(other)).count();
        if is_whole { setting(all, cell) } else { place(all, cell) }
    };
    format!("at {}", entries.iter().map(name).unique().join(" and "))
}

fn where_none_is_near(all: &Findings, least: &[Entry<'_>]) -> String {
    let is_far = |(_, ranked): &&Entry<'_>| ranked.ratio().is_some_and(|ratio| ratio.low > NEAR);
    match least.iter().filter(is_far).collect_vec()[..] {
        [] => format!("In no cell is it shown to be more than {NEAR} times the truth."),
        ref far => {
            format!("None of them comes within {NEAR} times the truth {}.", places(all, far))
        }
    }
}

/// How near each theory's own least bound comes.
fn by_theory(all: &Findings, bounded: Bounded) -> String {
    let of_cell = |cell| {
        CellFindings::ranked(cell, bounded).unique_by(|of| of.theory()).map(move |of| (cell, of))
    };
    let entries = all.cells.iter().flat_map(of_cell).collect_vec();

    let theories = entries.iter().map(|(_, ranked)| ranked.theory()).unique();
    let describe = |theory| {
        format!("{theory}, {}", span(entries.iter().filter(|(_, of)| of.theory() == theory)))
    };
    format!(
        "On the {}, each theory at its best gives: {}.",
        subject_in_words(bounded),
        theories.map(describe).join("; ")
    )
}
