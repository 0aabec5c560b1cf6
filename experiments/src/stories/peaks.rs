//! Where the curves of a study's own figures are highest.

use itertools::Itertools;
use stabilab_findings::{Curve, Plot};
use stabilab_report::{brief, ranged};
use stabilab_study::Error;

use crate::experiment::{Outcomes, Story, needed};

/// For each figure, the peak of its first formula in each series.
pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let plots = outcomes.all.iter().flat_map(|outcome| outcome.findings.plots());
    let findings = plots.map(|plot| describe(&plot)).collect::<Result<_, _>>()?;
    Ok(Story { findings, ..Story::default() })
}

fn describe(plot: &Plot<'_>) -> Result<String, Error> {
    let firsts = plot.curves.iter().step_by(plot.spec.y.len());
    let peaks: Option<Vec<String>> = firsts.map(|curve| peak(&plot.spec.x, curve)).collect();
    Ok(needed(peaks, "curve")?.join(" "))
}

fn peak(x_name: &str, curve: &Curve<'_>) -> Option<String> {
    let (x, highest) = *curve.points.iter().max_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
    let ends = [curve.points.first()?, curve.points.last()?];
    let [first, last] = ends.map(|&(x, y)| format!("{} at {}", ranged(y), brief(x)));
    let setting = curve.fixed.iter().map(|(key, value)| format!("{key} = {value}")).join(", ");

    Some(format!(
        "With {setting}, {} is highest at {x_name} = {}, where it is {}, against {first} and {last}.",
        curve.y.text,
        brief(x),
        ranged(highest)
    ))
}
